#include "device/lineage.hpp"

#include "device/failures.hpp"
#include "device/queue.hpp"

#include <algorithm>
#include <functional>

namespace par::detail {
namespace {

/// Bounds what a launch copies. Past it the oldest two intervals of a queue are joined, so values may be blamed on
/// unrelated work between those, but no failure is missed.
constexpr std::size_t most_intervals = 64;

}  // namespace

void lineage::add(interval work) {
  const auto first = std::ranges::partition_point(intervals_, [&](const interval& each) {
    return each.on != work.on ? std::less{}(each.on, work.on) : each.last + 1 < work.first;
  });
  auto end = first;
  for (; end != intervals_.end() && end->on == work.on && end->first <= work.last + 1; ++end) {
    work = {work.on, std::min(work.first, end->first), std::max(work.last, end->last)};
  }
  intervals_.insert(intervals_.erase(first, end), work);
  if (intervals_.size() <= most_intervals) return;
  const auto oldest = std::ranges::adjacent_find(intervals_, {}, &interval::on);
  if (oldest == intervals_.end()) return;
  std::next(oldest)->first = oldest->first;
  intervals_.erase(oldest);
}

void lineage::add(const lineage& other) {
  for (const interval& work : other.intervals_) {
    if (!work.on->has_finished(work.last) || has_failure_in(work)) add(work);
  }
}

bool lineage::reaches(const interval& work) const {
  return std::ranges::any_of(intervals_, [&](const interval& each) { return each.overlaps(work); });
}

}  // namespace par::detail
