// Checks the caller's memory, and works out which bytes a view of it covers.
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "memory/borrows.hpp"

#include <par/detail/memory/outside_memory.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace par::detail {
namespace {

std::span<const index_t> extents_of(const layout& shape) { return std::span(shape.extent).first(shape.rank); }

bool has_no_elements(const layout& shape) { return std::ranges::count(extents_of(shape), 0) > 0; }

template <class... Reason>
[[noreturn]] void refuse_borrow(const layout& shape, const Reason&... reason) {
  throw error(text("par: cannot borrow ", shape_text(extents_of(shape)), " elements ", reason...));
}

void check_start(const void* first, const layout& shape) {
  refuse_inside_body("par::borrow");
  if (first == nullptr) refuse_borrow(shape, "at a null pointer");
  if (reinterpret_cast<std::uintptr_t>(first) % shape.element_alignment != 0) {
    refuse_borrow(shape, "at an address that is not a multiple of their alignment, ", shape.element_alignment,
                  "; borrow them as bytes, or copy them");
  }
}

/// The bytes that one axis adds to a view's span.
std::size_t reach_of(const layout& shape, int axis) {
  constexpr std::size_t widest = INT64_MAX / (max_rank + 1);
  const auto stride = static_cast<std::size_t>(shape.stride[axis]);
  const std::size_t distance = shape.stride[axis] < 0 ? 0 - stride : stride;
  const auto steps = static_cast<std::size_t>(shape.extent[axis] - 1);
  if (steps > 0 && distance > widest / shape.element_size / steps) {
    refuse_borrow(shape, "with a stride of ", shape.stride[axis], ", which is more than any machine can address");
  }
  if (steps > 0 && distance == 0 && shape.writable) {
    refuse_borrow(shape, "for writing, because a stride of 0 makes several of them one; use a const element type");
  }
  return steps * distance * shape.element_size;
}

struct footprint {
  /// From the lowest address to the first element.
  std::size_t lead;
  row_layout rows;
};

/// Its rows are the items of the axis with the longest stride.
footprint footprint_of(const layout& shape) {
  std::size_t lead = 0, span = shape.element_size, count = 1, pitch = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    const std::size_t reach = reach_of(shape, axis);
    const auto items = static_cast<std::size_t>(shape.extent[axis]);
    span += reach;
    if (shape.stride[axis] < 0) lead += reach;
    if (items > 1 && reach / (items - 1) > pitch) {
      count = items;
      pitch = reach / (items - 1);
    }
  }
  const std::size_t row_bytes = span - (count - 1) * pitch;
  return {lead, row_bytes < pitch ? row_layout{count, row_bytes, pitch} : row_layout::packed(span)};
}

allocation* borrow_from_device(std::byte* start, const row_layout& rows, const layout& shape) {
  require_host_access("par::borrow_device");
  device_queue* const on = this_thread().current_queue().definite().with_memory();
  if (on == nullptr) return new allocation({.start = start, .rows = rows}, contents::written, memory::device);
  if (!on->can_reach(start) || !on->can_reach(start + rows.span())) {
    refuse_borrow(shape, "from ", on->device().facts.name, ", because its memory does not hold them all. Check the ",
                  "shape; par::borrow takes host memory, and par::use chooses the device");
  }
  allocation_ptr array(new allocation(rows.span(), contents::undefined, memory::device));
  array->take_device_memory(*on, start);
  return array.release();
}

reference with_owner(reference borrowed, keeper owner) {
  static_cast<allocation*>(borrowed.owner)->keep(std::move(owner));
  return borrowed;
}

std::byte* as_bytes(const void* address) { return static_cast<std::byte*>(const_cast<void*>(address)); }

}  // namespace

reference borrow_memory(const void* first, const layout& shape, side where, keeper owner) {
  if (has_no_elements(shape)) return {nullptr, new allocation(0, contents::zero)};
  check_start(first, shape);
  const auto [lead, rows] = footprint_of(shape);
  std::byte* const start = as_bytes(first) - lead;
  const reference lowest = where == side::device
                               ? reference{nullptr, borrow_from_device(start, rows, shape)}
                               : borrow_from_host({.start = start, .rows = rows, .writable = shape.writable});
  return with_owner({reference::as_data(lowest.offset() + lead), lowest.owner}, std::move(owner));
}

reference borrow_rows(const void* first, layout& shape, index_t pitch, side where, keeper owner) {
  const auto element_size = static_cast<index_t>(shape.element_size);
  const index_t row_bytes = shape.stride[0] * element_size;
  if (has_no_elements(shape)) return borrow_memory(first, shape, where, {});
  if (pitch < row_bytes) {
    refuse_borrow(shape, "with a pitch of ", pitch, ", because one row is ", row_bytes,
                  " bytes. The pitch counts bytes, not elements");
  }
  if (pitch % element_size == 0 || shape.extent[0] == 1) {
    if (shape.extent[0] > 1) shape.stride[0] = pitch / element_size;
    return borrow_memory(first, shape, where, std::move(owner));
  }
  // Strides count elements, so no view can step from one of these rows to the next.
  if (where == side::device) {
    refuse_borrow(shape, "of ", element_size, " bytes from a device with a pitch of ", pitch,
                  ", which is no multiple of that. Borrow their members as a last axis: ndrange(height, width, 3)");
  }
  check_start(first, shape);
  if (pitch > INT64_MAX / shape.extent[0]) refuse_borrow(shape, "with a pitch that no machine can address");
  const row_layout rows{static_cast<std::size_t>(shape.extent[0]), static_cast<std::size_t>(row_bytes),
                        static_cast<std::size_t>(pitch)};
  return with_owner(
      borrow_from_host({.start = as_bytes(first), .rows = rows, .writable = shape.writable, .repacked = true}),
      std::move(owner));
}

}  // namespace par::detail
