// Several steps of one tile, between two buffers that stay in a core's cache.
#pragma once

#include "base/aligned_room.hpp"
#include "stencils/tiling.hpp"

#include <par/detail/stencils/stencil_loop.hpp>

#include <cstddef>

namespace par::detail {

/// A grid of elements of any type.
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

void copy_cells(const byte_cells& from, const byte_cells& to, const triple& extent);
/// For stencil_code::run_box.
stencil_pass box_between(const byte_cells& from, const byte_cells& to, const triple& extent);
unsigned long long change_between(const stencil_code& code, const byte_cells& before, const byte_cells& after,
                                  const triple& extent);

class host_tile {
 public:
  /// It makes the `room` if that is still empty.
  host_tile(const stencil_code& code, const void* closure, const stencil_pass& pass, const triple& first,
            const triple& size, aligned_room& room);

  /// Returns the bits of the last step's change, if the pass asks for it.
  unsigned long long run(triple& failed) const;

 private:
  struct box {
    triple first, end;
    triple size() const { return {end[0] - first[0], end[1] - first[1], end[2] - first[2]}; }
  };

  /// The tile and what `steps` more steps need, as far as anything can see beyond the border.
  box grown(int steps) const;
  /// A buffer, from the element with that index. The index may lie beyond the border.
  byte_cells buffer(int which, const triple& at) const;
  /// Calls `use(first, index, size)` for each part of `whole` that the grid has, whole or wrapped round.
  template <class Use>
  void for_each_part(const box& whole, const triple& unused_rim, const Use& use) const;
  /// Gives a buffer's elements beyond the border their values.
  void fill_edges(const box& whole, int which) const;
  /// Copies what `whole` has of a kept border. `to` starts where `whole` does.
  void copy_rim(const box& whole, const byte_cells& to) const;
  byte_cells source(const triple& at) const;

  const stencil_code& code_;
  const void* closure_;
  const stencil_pass& pass_;
  triple reach_, origin_, stride_;
  box own_;
  std::byte* buffers_[2];
};

}  // namespace par::detail
