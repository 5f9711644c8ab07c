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

/// The last point on each queue that the values depend on.
class lineage {
 public:
  void add(mark point);
  /// Leaves out work that has ended well.
  void add(const lineage& other);
  void clear() { points_.clear(); }
  std::span<const mark> points() const { return points_; }
  bool reaches(mark point) const;

 private:
  /// In the order of their queues' addresses.
  std::vector<mark> points_;
};

}  // namespace par::detail
