// The queued work that some values come from, so that whoever reads them hears of its failure, and nobody else.
#pragma once

#include <algorithm>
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

/// The last point on each queue that the values depend on.
class lineage {
 public:
  /// Every launch comes here several times, and most programs have one queue.
  void add(mark point) {
    if (points_.empty()) return points_.push_back(point);
    if (points_[0].on != point.on) return add_elsewhere(point);
    points_[0].sequence = std::max(points_[0].sequence, point.sequence);
  }
  /// Leaves out work that has ended well.
  void add(const lineage& other);
  void clear() { points_.clear(); }
  std::span<const mark> points() const { return points_; }
  bool reaches(mark point) const;

 private:
  void add_elsewhere(mark point);

  /// In the order of their queues' addresses.
  std::vector<mark> points_;
};

}  // namespace par::detail
