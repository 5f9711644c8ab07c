// Which earlier uses of memory are sure to come before the running one, on any GPU.
#pragma once

#include "sim/shadow.hpp"

#include <par/config.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace par::detail::sim {

/// A *phase* is a launch, or its part between two grid barriers. In it, *groups* take turns: the indices of a loop,
/// or the blocks of a kernel. Only barriers and fences order the threads of a block.
class timeline {
 public:
  enum class relation : std::uint8_t {
    /// Over for every thread.
    settled,
    /// Over for the running thread, by a barrier.
    earlier_in_block,
    same_thread,
    other_thread,
    other_group
  };

  /// The `clock` outlives launches, as shadows do.
  explicit timeline(std::uint64_t& clock) : now_(clock) {}

  void begin_phase() {
    phase_start_ = now_ + 1;
    blocks_.clear();
  }
  void begin_index() { group_start_ = barrier_ = ++now_; }
  void begin_block(int warp_size) {
    begin_index();
    blocks_.push_back({now_, 0});
    warp_size_ = warp_size;
    acquired_ = false;
  }
  void switch_to(int thread) { thread_ = thread; }
  void pass_barrier() { barrier_ = ++now_; }
  void pass_warp_barrier(int warp) { warp_barriers_.at(warp) = ++now_; }

  // What a block did before a fence is over for a block that has used an atomic since: that is how locks and
  // "last block" counters hand data on.
  void pass_fence() { blocks_.back().fenced = ++now_; }
  void note_atomic() { acquired_ = true; }

  cell stamp(unsigned uses, unsigned block_uses) const {
    return {0, uses, block_uses, static_cast<unsigned>(thread_), now_};
  }

  relation relation_to(cell use) const {
    if (use.time < phase_start_) return relation::settled;
    if (use.time < group_start_) return acquired_ && is_fenced(use) ? relation::settled : relation::other_group;
    const auto thread = static_cast<int>(use.thread);
    if ((acquired_ || thread == thread_ || use.time < barrier_) && is_fenced(use)) return relation::settled;
    const int warp = thread / warp_size_;
    if (use.time < barrier_ || (warp == thread_ / warp_size_ && use.time < warp_barriers_[warp])) {
      return relation::earlier_in_block;
    }
    return thread == thread_ ? relation::same_thread : relation::other_thread;
  }

  /// Counts the groups of this phase from 0.
  index_t turn_of(cell use) const {
    if (blocks_.empty()) return static_cast<index_t>(use.time - phase_start_);
    return std::ranges::upper_bound(blocks_, std::uint64_t{use.time}, {}, &block_times::start) - blocks_.begin() - 1;
  }

 private:
  struct block_times {
    std::uint64_t start, fenced;
  };

  bool is_fenced(cell use) const {
    if (blocks_.empty()) return false;
    const std::uint64_t fenced = (use.time >= group_start_ ? blocks_.back() : blocks_[turn_of(use)]).fenced;
    // The atomic that hands the data on comes after the fence.
    return use.time < fenced || (fenced != 0 && use.time < group_start_ && use.block_uses == atomic_write);
  }

  std::uint64_t& now_;
  std::uint64_t phase_start_ = 0, group_start_ = 0, barrier_ = 0;
  std::array<std::uint64_t, 32> warp_barriers_{};
  std::vector<block_times> blocks_;
  int thread_ = 0, warp_size_ = 32;
  bool acquired_ = false;
};

}  // namespace par::detail::sim
