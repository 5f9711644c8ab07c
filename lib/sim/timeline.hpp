// Which earlier uses of memory are sure to come before the running one, on any GPU.
#pragma once

#include "sim/hand_overs.hpp"
#include "sim/shadow.hpp"

#include <par/config.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace par::detail::sim {

/// A *phase* is a launch, or its part between two grid barriers. In it, *groups* take turns: the indices of a loop,
/// or the blocks of a kernel. Only barriers and hand-overs order the threads of a block.
class timeline {
 public:
  enum class relation : std::uint8_t {
    /// Before this phase.
    settled,
    /// Over for the running thread, by a fence and atomics.
    handed_over,
    /// Over for the running thread, by a barrier.
    earlier_in_block,
    same_thread,
    other_thread,
    other_group
  };

  /// The `clock` outlives launches, as shadows do.
  explicit timeline(std::uint64_t& clock) : now_(clock) {}

  void begin_phase();
  void begin_index() { group_start_ = barrier_ = ++now_; }
  void begin_block(int warp_size);
  void switch_to(int thread) { thread_ = thread; }
  /// A new thread, which may have the number of one that has ended.
  void begin_thread() { thread_start_ = ++now_; }
  /// An inner loop, whose indices each call begin_thread. Loops over equal spaces have the same `space`, and give their
  /// indices the same turns.
  void begin_inner_loop(int space) { inner_loops_.push_back({now_ + 1, space}); }
  /// The inner loop has ended, with no barrier.
  void skip_barrier() { nowait_end_ = now_; }
  void pass_barrier();
  /// These lanes have exchanged values. With `orders_memory`, it was a sync.
  void meet_in_warp(int number, std::uint64_t lanes, bool orders_memory);
  void pass_fence(fence_scope scope);
  void note_atomic();

  cell stamp(unsigned uses, unsigned block_uses) const {
    return {0, uses, block_uses, static_cast<unsigned>(thread_), now_};
  }

  relation relation_to(cell use) const {
    if (use.time < phase_start_) return relation::settled;
    if (has_taken_over(use)) return relation::handed_over;
    if (use.time < group_start_) return relation::other_group;
    const auto thread = static_cast<int>(use.thread);
    if (use.time < barrier_ || use.time < last_sync_with(thread)) return relation::earlier_in_block;
    const bool is_own = thread == thread_ && (use.time >= thread_start_ || is_of_this_index(use));
    return is_own ? relation::same_thread : relation::other_thread;
  }

  /// For a use that is not ordered: whether a nowait loop has ended since.
  bool precedes_nowait(cell use) const { return use.time <= nowait_end_; }

  /// For a use that is not ordered: whether a fence or a warp's sync came after it all the same.
  bool seems_ordered(cell use) const;
  bool is_in_kernel() const { return !blocks_.empty(); }
  bool is_of_this_group(cell use) const { return use.time >= group_start_; }
  /// Whether a thread that has made an atomic would find it over.
  bool is_given(cell use) const;
  bool may_hand_over() const { return any_fence_; }
  /// Counts the groups of this phase from 0.
  index_t turn_of(cell use) const;

 private:
  static constexpr int most_warps = 32, most_lanes = 64;

  struct block_times {
    std::uint64_t start, last_fence = 0;
    /// Null until its first fence of the grid.
    std::unique_ptr<hand_overs> to_grid{};
  };

  struct warp_times {
    std::uint64_t whole_sync = 0, any_sync = 0;
    /// Once some lanes have synchronised apart: what each lane knows of each other.
    std::vector<std::array<std::uint64_t, most_lanes>> known;
    /// The lanes that have made an atomic, or met one that has.
    std::uint64_t takers = 0;
  };

  struct inner_loop_times {
    std::uint64_t start;
    int space;
  };

  /// For a use by the running thread's number, in a team: whether this member or this inner index made it.
  bool is_of_this_index(cell use) const;

  bool has_taken_over(cell use) const {
    return any_fence_ && (warps_[thread_ / warp_size_].takers >> thread_ % warp_size_ & 1) != 0 && is_given(use);
  }

  std::uint64_t last_sync_with(int thread) const {
    if (thread / warp_size_ != thread_ / warp_size_) return 0;
    const warp_times& warp = warps_[thread / warp_size_];
    return warp.known.empty() ? warp.whole_sync : warp.known[thread_ % warp_size_][thread % warp_size_];
  }

  const block_times& block_of(cell use) const { return is_of_this_group(use) ? blocks_.back() : blocks_[turn_of(use)]; }

  std::uint64_t& now_;
  std::uint64_t phase_start_ = 0, group_start_ = 0, barrier_ = 0, thread_start_ = 0, nowait_end_ = 0;
  /// Since the last barrier.
  std::vector<inner_loop_times> inner_loops_;
  std::array<warp_times, most_warps> warps_;
  std::vector<block_times> blocks_;
  hand_overs to_block_;
  int thread_ = 0, warp_size_ = 32;
  bool any_fence_ = false, block_made_atomic_ = false;
};

}  // namespace par::detail::sim
