#include "sim/timeline.hpp"

#include <algorithm>

namespace par::detail::sim {

void timeline::begin_phase() {
  phase_start_ = now_ + 1;
  blocks_.clear();
  any_fence_ = false;
}

void timeline::begin_block(int warp_size) {
  if (!blocks_.empty() && blocks_.back().to_grid) blocks_.back().to_grid->end_block();
  begin_index();
  blocks_.push_back({now_});
  warp_size_ = warp_size;
  inner_loops_.clear();
  to_block_ = {};
  block_made_atomic_ = false;
  for (warp_times& warp : warps_) warp.takers = 0;
}

void timeline::pass_barrier() {
  barrier_ = ++now_;
  inner_loops_.clear();
  if (!block_made_atomic_) return;
  for (warp_times& warp : warps_) warp.takers = ~std::uint64_t{0};
}

void timeline::meet_in_warp(int number, std::uint64_t lanes, bool orders_memory) {
  warp_times& warp = warps_.at(number);
  if ((warp.takers & lanes) != 0) warp.takers |= lanes;
  if (!orders_memory) return;
  warp.any_sync = ++now_;
  if (lanes == ~std::uint64_t{0}) {
    warp.whole_sync = now_;
    return warp.known.clear();
  }
  std::array<std::uint64_t, most_lanes> together{};
  together.fill(warp.whole_sync);
  warp.known.resize(warp_size_, together);
  const auto each_lane = [&](const auto& visit) {
    for (int lane = 0; lane < warp_size_; ++lane) {
      if ((lanes >> lane & 1) != 0) visit(lane);
    }
  };
  each_lane([&](int lane) { std::ranges::transform(together, warp.known[lane], together.begin(), std::ranges::max); });
  each_lane([&](int lane) { together.at(lane) = now_; });
  each_lane([&](int lane) { warp.known[lane] = together; });
}

void timeline::pass_fence(fence_scope scope) {
  any_fence_ = true;
  block_times& block = blocks_.back();
  block.last_fence = ++now_;
  hand_overs::fence made{thread_, now_, barrier_, {}, thread_ / warp_size_ * warp_size_};
  if (warps_.at(thread_ / warp_size_).any_sync > barrier_) {
    for (int lane = 0; lane < warp_size_; ++lane) made.lanes.push_back(last_sync_with(made.first_lane + lane));
  }
  if (scope == fence_scope::grid) {
    if (!block.to_grid) block.to_grid = std::make_unique<hand_overs>();
    block.to_grid->add(made);
  }
  to_block_.add(std::move(made));
}

void timeline::note_atomic() {
  if (blocks_.empty()) return;
  block_made_atomic_ = true;
  warps_.at(thread_ / warp_size_).takers |= std::uint64_t{1} << thread_ % warp_size_;
  const auto precedes_it = [&](const hand_overs::fence& each) {
    return each.thread == thread_ || each.time < barrier_ || each.time < last_sync_with(each.thread);
  };
  to_block_.complete(precedes_it);
  if (blocks_.back().to_grid) blocks_.back().to_grid->complete(precedes_it);
}

bool timeline::is_of_this_index(cell use) const {
  if (thread_ == 0) return true;
  const auto after = std::ranges::upper_bound(inner_loops_, std::uint64_t{use.time}, {}, &inner_loop_times::start);
  if (after == inner_loops_.begin()) return false;
  const inner_loop_times &theirs = after[-1], &own = inner_loops_.back();
  return theirs.space == own.space && use.time - theirs.start == thread_start_ - own.start;
}

bool timeline::is_given(cell use) const {
  if (!any_fence_) return false;
  const auto thread = static_cast<int>(use.thread);
  if (is_of_this_group(use)) return to_block_.has_given(thread, use.time);
  const auto& given = block_of(use).to_grid;
  // The atomic that hands the data on comes after the fence.
  return given && (given->has_given(thread, use.time) || use.block_uses == atomic_write);
}

bool timeline::seems_ordered(cell use) const {
  if (blocks_.empty()) return false;
  const std::uint64_t fence = block_of(use).last_fence;
  if (!is_of_this_group(use)) {
    return block_made_atomic_ && (use.time < fence || (fence != 0 && use.block_uses == atomic_write));
  }
  const int warp = thread_ / warp_size_;
  return (block_made_atomic_ && use.time < fence) ||
         (static_cast<int>(use.thread) / warp_size_ == warp && use.time < warps_.at(warp).any_sync);
}

index_t timeline::turn_of(cell use) const {
  if (blocks_.empty()) return static_cast<index_t>(use.time - phase_start_);
  return std::ranges::upper_bound(blocks_, std::uint64_t{use.time}, {}, &block_times::start) - blocks_.begin() - 1;
}

}  // namespace par::detail::sim
