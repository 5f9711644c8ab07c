// The queued work that some values come from, so that whoever reads them hears of its failure, and nobody else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace par::detail {

class queue;

/// A point in a queue.
struct mark {
  queue* on = nullptr;
  std::uint64_t sequence = 0;
};

/// The points of one queue from `first` to `last`.
struct interval {
  queue* on = nullptr;
  std::uint64_t first = 0, last = 0;

  static interval up_to(mark point) { return {point.on, 0, point.sequence}; }
  bool overlaps(const interval& other) const { return on == other.on && first <= other.last && other.first <= last; }
};

/// Lists only work that can fail, so it is empty for most programs on a GPU.
class lineage {
 public:
  void add(interval work);
  /// Leaves out work that has ended well.
  void add(const lineage& other);
  void clear() { intervals_.clear(); }

  std::span<const interval> intervals() const { return intervals_; }
  bool reaches(const interval& work) const;

 private:
  /// Sorted by queue and then by sequence. No two touch.
  std::vector<interval> intervals_;
};

}  // namespace par::detail
