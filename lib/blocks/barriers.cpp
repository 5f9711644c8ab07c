// Which waiting threads go on and with what answer, and what to say when they wait for different things.
#include "base/assertion.hpp"
#include "blocks/block.hpp"
#include "sim/context.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace par::detail::blocks {
namespace {

bool has_lane(lane_mask lanes, std::size_t lane) { return (lanes >> lane & 1) != 0; }

bool is_same_place(const std::source_location& one, const std::source_location& other) {
  return one.line() == other.line() && one.column() == other.column() &&
         (one.file_name() == other.file_name() || std::strcmp(one.file_name(), other.file_name()) == 0);
}

std::string stop_text(const block_thread& of) {
  if (of.at == stop::returned) return "has returned";
  constexpr std::array operations{"warp's sync", "shuffle", "vote", "match"};
  const char* const barrier = of.at == stop::block ? "sync" : "sync_grid";
  return text("waits at the ", of.at == stop::warp ? operations.at(static_cast<int>(of.operation)) : barrier, " at ",
              place_text(of.where));
}

std::uint64_t answer_for(const block_thread& asking, std::span<const block_thread> warp, lane_mask present) {
  if (asking.operation == warp_operation::shuffle) {
    const auto source = static_cast<std::size_t>(asking.source);
    return source < warp.size() && has_lane(present, source) ? warp[source].word : asking.word;
  }
  if (asking.operation == warp_operation::sync) return 0;
  const std::uint32_t sought = asking.operation == warp_operation::match ? asking.word : 1;
  lane_mask found = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) found |= lane_mask{warp[lane].word == sought} << lane;
  return found & present;
}

}  // namespace

void block::release_all() {
  if (threads_.front().at == stop::block) {
    std::uint64_t votes = 0;
    for (const block_thread& each : threads_) votes += each.word;
    for (block_thread& each : threads_) each.answer = votes;
    if (checks_ != nullptr) checks_->pass_barrier();
  }
  // A missing barrier that one order hides, the other shows.
  if (checks_ != nullptr) std::ranges::reverse(order_);
  ready_ = order_;
  next_ = 0;
  for (block_thread& each : threads_) each.at = stop::none;
}

bool block::release_warps() {
  const auto size = static_cast<std::size_t>(launch_.warp_size);
  const block_thread *stuck = nullptr, *awaited = nullptr;
  for (std::size_t first = 0; first < threads_.size(); first += size) {
    const auto warp = std::span(threads_).subspan(first, std::min(size, threads_.size() - first));
    for (const block_thread& each : warp) {
      if (each.at == stop::warp && each.operation == warp_operation::active) release_active(warp, each);
      if (each.at != stop::warp) continue;
      const block_thread* const missing = release_lanes(warp, each);
      if (missing == nullptr || stuck != nullptr) continue;
      stuck = &each;
      awaited = missing;
    }
  }
  for (block_thread* const each : order_) {
    if (each->at == stop::none) ready_.push_back(each);
  }
  if (ready_.empty() && stuck != nullptr) report_disagreement(*stuck, *awaited);
  waiting_lanes_ -= static_cast<int>(ready_.size());
  return !ready_.empty();
}

const block_thread* block::release_lanes(std::span<block_thread> warp, const block_thread& first) {
  const lane_mask whole_warp = ~lane_mask{0} >> (64 - warp.size());
  lane_mask present = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    const block_thread& each = warp[lane];
    if (!has_lane(first.lanes, lane) || each.at == stop::returned) continue;
    const bool agrees = each.operation == first.operation && ((each.lanes ^ first.lanes) & whole_warp) == 0;
    if (each.at != stop::warp || !agrees) return &each;
    present |= lane_mask{1} << lane;
  }
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    if (!has_lane(present, lane)) continue;
    warp[lane].answer = answer_for(warp[lane], warp, present);
    warp[lane].at = stop::none;
  }
  if (checks_ != nullptr) {
    const lane_mask met = (first.lanes & whole_warp) == whole_warp ? ~lane_mask{0} : first.lanes & whole_warp;
    checks_->order.meet_in_warp(first.number / launch_.warp_size, met, first.operation == warp_operation::sync);
  }
  return nullptr;
}

void block::release_active(std::span<block_thread> warp, const block_thread& first) {
  lane_mask allowed = first.lanes;
  if (launch_.simulated != nullptr) {
    // A GPU may split any branch, so code that counts on the whole of it must go wrong here.
    const lane_mask side = std::rotl(lane_mask{0x9E37'79B9'7F4A'7C15}, static_cast<int>(launch_.simulated->seed % 64));
    allowed &= has_lane(side, first.number % launch_.warp_size) ? side : ~side;
  }
  lane_mask together = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    const block_thread& each = warp[lane];
    const bool asks = each.at == stop::warp && each.operation == first.operation && each.lanes == first.lanes;
    together |= lane_mask{asks && has_lane(allowed, lane) && is_same_place(each.where, first.where)} << lane;
  }
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    if (!has_lane(together, lane)) continue;
    warp[lane].answer = together;
    warp[lane].at = stop::none;
  }
}

void block::require_same(const block_thread& one, const block_thread& other) const {
  if (one.at == other.at && (one.at == stop::returned || is_same_place(one.where, other.where))) return;
  one.at != stop::returned ? report_disagreement(one, other) : report_disagreement(other, one);
}

void block::require_same_stop(const block& other) const { require_same(other.threads_.front(), threads_.front()); }

void block::report_disagreement(const block_thread& one, const block_thread& other) const {
  const auto describe = [&](const block_thread& of) {
    const thread_place& at = of.place;
    return text(one.owner == other.owner ? "thread " + coordinates_text(at.thread_idx, at.block_dim)
                                         : "block " + coordinates_text(at.block_idx, at.grid_dim),
                ' ', stop_text(of));
  };
  const char* const cure = one.at == stop::warp
                               ? "The lanes of a warp must make the same call; inside a branch, name the lanes that "
                                 "take it with warp.only(lanes)"
                               : "Every thread must reach the same barrier: move it out of the branch, and guard the "
                                 "work with an if in place of an early return";
  throw kernel_error(text("par: threads disagree on a barrier: ", describe(one), ", and ", describe(other), ". ", cure,
                          position(threads_.front().place)));
}

std::string block::position(const thread_place& at) const {
  return text("\n  in block ", coordinates_text(at.block_idx, at.grid_dim), " of the kernel at ", launch_.place());
}

}  // namespace par::detail::blocks
