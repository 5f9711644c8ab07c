#include "stencils/byte_cells.hpp"

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

/// Calls `use(from, to, count)` for each run of elements that has no gaps in either grid. It takes copies, since a
/// store of bytes could change anything else.
template <class Use>
void for_each_run(const byte_cells from, const byte_cells to, const triple extent, const Use use) {
  const index_t run = from.stride[2] == 1 && to.stride[2] == 1 ? extent[2] : 1;
  for (index_t plane = 0; plane < extent[0]; ++plane) {
    for (index_t row = 0; row < extent[1]; ++row) {
      for (index_t column = 0; column < extent[2]; column += run) {
        use(from.from({plane, row, column}).start, to.from({plane, row, column}).start, run);
      }
    }
  }
}

}  // namespace

byte_cells outside_of(const stencil_code& code, const void* closure) {
  return {static_cast<std::byte*>(const_cast<void*>(code.outside(closure))), code.from_size, triple{}.data()};
}

void copy_cells(const byte_cells& from, const byte_cells& to, const triple& extent) {
  for_each_run(from, to, extent, [size = to.size](const std::byte* source, std::byte* target, index_t count) {
    // The ends of rows are single elements, for which a call would cost more than the copy.
    const auto bytes = static_cast<std::size_t>(count * size);
    bytes == 4   ? std::memcpy(target, source, 4)
    : bytes == 8 ? std::memcpy(target, source, 8)
                 : std::memcpy(target, source, bytes);
  });
}

stencil_pass box_between(const byte_cells& from, const byte_cells& to, const triple& extent) {
  return {from.start,
          to.start,
          {extent[0], extent[1], extent[2]},
          {from.stride[0], from.stride[1], 1},
          {to.stride[0], to.stride[1], 1},
          edge_rule::keep,
          1,
          nullptr};
}

unsigned long long change_between(const stencil_code& code, const stencil_pass& pass, const byte_cells& before,
                                  const byte_cells& after, const triple& first, triple extent) {
  triple skipped{};
  for (int axis = 0; axis < 3 && pass.rule == edge_rule::keep; ++axis) {
    const index_t reach = reach_along(code.rank, code.radius, axis);
    skipped[axis] = std::max<index_t>(reach - first[axis], 0);
    extent[axis] = std::min(extent[axis], pass.extent[axis] - reach - first[axis]) - skipped[axis];
    if (extent[axis] <= 0) return 0;
  }
  unsigned long long most = 0;
  for_each_run(before.from(skipped), after.from(skipped), extent,
               [&](const std::byte* old, const std::byte* fresh, index_t count) {
                 most = std::max(most, code.largest_change(old, fresh, count));
               });
  return most;
}

}  // namespace par::detail
