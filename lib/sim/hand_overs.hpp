// How data passes between threads with no barrier: the giver makes a fence and then an atomic, and the taker an atomic.
// Any atomics will do, since data may pass through a chain of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace par::detail::sim {

enum class fence_scope : std::uint8_t { block, grid };

/// One block's fences of one scope. Times are those of the timeline.
class hand_overs {
 public:
  struct fence {
    int thread;
    std::uint64_t time;
    /// It covers the whole block's uses before this.
    std::uint64_t barrier;
    /// And those of each lane of its warp before this. Empty if the barrier is later.
    std::vector<std::uint64_t> lanes;
    int first_lane;
  };

  void add(fence made) {
    std::erase_if(waiting_, [&](const fence& each) { return each.thread == made.thread; });
    waiting_.push_back(std::move(made));
  }

  /// An atomic completes each fence for which `precedes_it` holds.
  template <class Precedes>
  void complete(const Precedes& precedes_it) {
    std::erase_if(waiting_, [&](const fence& each) {
      if (!precedes_it(each)) return false;
      all_before_ = std::max(all_before_, each.barrier);
      give(each.thread, each.time);
      for (int lane = 0; lane < std::ssize(each.lanes); ++lane) give(each.first_lane + lane, each.lanes[lane]);
      return true;
    });
  }

  void end_block() { waiting_ = {}; }

  bool has_given(int thread, std::uint64_t use_time) const {
    return use_time < all_before_ || (thread < std::ssize(before_) && use_time < before_[thread]);
  }

 private:
  void give(int thread, std::uint64_t time) {
    if (thread >= std::ssize(before_)) before_.resize(thread + 1);
    before_[thread] = std::max(before_[thread], time);
  }

  std::vector<fence> waiting_;
  std::uint64_t all_before_ = 0;
  /// For each thread.
  std::vector<std::uint64_t> before_;
};

}  // namespace par::detail::sim
