// Whether two strided views have a byte in common.
#include "memory/allocation.hpp"

#include <par/detail/memory/storage.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace par::detail {
namespace {

/// A view's bytes, from the lowest. Unused axes have one item.
struct byte_grid {
  index_t lowest, size;
  std::array<index_t, max_rank> last{}, step{};

  /// The bytes from the first to the last, once every step is taken modulo `period`.
  index_t length(index_t period = INT64_MAX) const {
    index_t total = size;
    for (int axis = 0; axis < max_rank; ++axis) total += last[axis] * (step[axis] % period);
    return total;
  }
};

bool interleave(const byte_grid& one, const byte_grid& other, index_t period) {
  if (period == 0) return false;
  const index_t distance = ((other.lowest - one.lowest) % period + period) % period;
  return one.length(period) <= distance && distance + other.length(period) <= period;
}

/// It halves the longer until the answer shows. Halves of an image, and its channels, show at once.
bool grids_meet(byte_grid one, byte_grid other) {
  if (one.lowest + one.length() <= other.lowest || other.lowest + other.length() <= one.lowest) return false;
  if (one.length() - one.size < other.length() - other.size) std::swap(one, other);
  if (one.length() == one.size) return true;
  int longest = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (interleave(one, other, one.step[axis]) || interleave(one, other, other.step[axis])) return false;
    if (one.last[axis] * one.step[axis] > one.last[longest] * one.step[longest]) longest = axis;
  }
  byte_grid upper = one;
  one.last[longest] /= 2;
  upper.last[longest] -= one.last[longest] + 1;
  upper.lowest += (one.last[longest] + 1) * one.step[longest];
  return grids_meet(one, other) || grids_meet(upper, other);
}

}  // namespace

bool views_overlap(reference one, const layout& one_shape, reference other, const layout& other_shape) {
  const auto is_empty = [](const layout& shape) { return std::count(shape.extent, shape.extent + shape.rank, 0) > 0; };
  if (is_empty(one_shape) || is_empty(other_shape) || (one.owner != other.owner && !share_memory(one, other)))
    return false;
  const auto grid_of = [&](reference of, const layout& shape) {
    const allocation* const array = one.owner == other.owner ? nullptr : allocation_of(of);
    const std::byte* const first = array == nullptr          ? of.data
                                   : array->is_device_only() ? expose(of, false)
                                                             : of.owner->reach({of.data, false});
    byte_grid grid{static_cast<index_t>(reinterpret_cast<std::uintptr_t>(first)),
                   static_cast<index_t>(shape.element_size)};
    for (int axis = 0; axis < shape.rank; ++axis) {
      grid.last.at(axis) = shape.extent[axis] - 1;
      grid.step.at(axis) = std::abs(shape.stride[axis]) * grid.size;
      if (shape.stride[axis] < 0) grid.lowest -= grid.last.at(axis) * grid.step.at(axis);
    }
    return grid;
  };
  return grids_meet(grid_of(one, one_shape), grid_of(other, other_shape));
}

}  // namespace par::detail
