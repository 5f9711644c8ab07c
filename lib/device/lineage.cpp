#include "device/lineage.hpp"

#include "device/failures.hpp"
#include "device/queue.hpp"

#include <algorithm>

namespace par::detail {

void lineage::add_elsewhere(mark point) {
  const auto known = std::ranges::lower_bound(points_, point.on, {}, &mark::on);
  if (known == points_.end() || known->on != point.on) {
    points_.insert(known, point);
  } else {
    known->sequence = std::max(known->sequence, point.sequence);
  }
}

void lineage::add(const lineage& other) {
  for (const mark point : other.points_) {
    if (points_.size() == 1 && points_[0].on == point.on && points_[0].sequence >= point.sequence) continue;
    if (!point.on->has_finished(point.sequence) || has_unseen_failure(*point.on)) add(point);
  }
}

bool lineage::reaches(mark point) const {
  const auto known = std::ranges::lower_bound(points_, point.on, {}, &mark::on);
  return known != points_.end() && known->on == point.on && point.sequence <= known->sequence;
}

}  // namespace par::detail
