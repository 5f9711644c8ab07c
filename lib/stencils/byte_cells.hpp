// A grid of elements of any type, on the host.
#pragma once

#include "stencils/tiling.hpp"

#include <par/detail/stencils/stencil_loop.hpp>

#include <cstddef>

namespace par::detail {

struct byte_cells {
  byte_cells(std::byte* first, std::size_t element_size, const index_t* strides)
      : start(first), size(static_cast<index_t>(element_size)), stride{strides[0], strides[1], strides[2]} {}

  byte_cells from(const triple& at) const {
    byte_cells moved = *this;
    moved.start += (at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2]) * size;
    return moved;
  }

  std::byte* start;
  index_t size;
  triple stride;
};

/// A pass's two arrays, from the element with the index `at`.
inline byte_cells source_cells(const stencil_code& code, const stencil_pass& pass, const triple& at) {
  return byte_cells(pass.from, code.from_size, pass.from_stride).from(at);
}
inline byte_cells target_cells(const stencil_code& code, const stencil_pass& pass, const triple& at) {
  return byte_cells(pass.to, code.to_size, pass.to_stride).from(at);
}
/// The value of edge::constant, everywhere.
byte_cells outside_of(const stencil_code& code, const void* closure);
void copy_cells(const byte_cells& from, const byte_cells& to, const triple& extent);
/// For stencil_code::run_box.
stencil_pass box_between(const byte_cells& from, const byte_cells& to, const triple& extent);
/// Among the cells from `first` in the grid. A kept border is no part of it, even if it holds a NaN.
unsigned long long change_between(const stencil_code& code, const stencil_pass& pass, const byte_cells& before,
                                  const byte_cells& after, const triple& first, triple extent);

}  // namespace par::detail
