#include "launch/work.hpp"

#include "base/text.hpp"
#include "device/backend.hpp"

#include <par/error.hpp>

namespace par::detail {

bool work::check(const signature& body, backend& /*on*/) const {
  check_indices(space, body, what.where);
  return true;
}

division work::divide(const backend& on) const {
  if (traits.cuts == work_traits::cutting::never || size == 0) return {};
  if (traits.cuts == work_traits::cutting::by_rows)
    return {&space, size / space.axes[0].size(), !traits.has_segments, traits.has_segments};
  return {&space, on.facts.gpu ? traits.gpu_unit : 1};
}

std::unique_ptr<work> work::piece(index_t first, index_t last) const {
  std::unique_ptr<work> part = clone();
  part->begin = begin + first;
  part->end = begin + last;
  if (traits.cuts == work_traits::cutting::by_positions) return part;
  const index_t row = size / space.axes[0].size();
  part->space = space.part(0, first / row, (last - first) / row);
  part->size = part->amount = last - first;
  return part;
}

void check_indices(const index_space& space, const signature& body, const std::source_location& where) {
  for (int axis = 0; axis < space.rank; ++axis) {
    const range& along = space.axes[axis];
    if (along.size() == 0) continue;
    for (const index_t end : {along.first(), along[along.size() - 1]}) {
      if (end >= body.lowest[axis] && end <= body.highest[axis]) continue;
      throw error(text("par: the loop at ", place_text(where), " reaches index ", end,
                       space.rank > 1 ? text(" on axis ", axis) : "", ", but the body's parameter holds only ",
                       body.lowest[axis], " to ", body.highest[axis], "; make it a par::index_t"));
    }
  }
}

}  // namespace par::detail
