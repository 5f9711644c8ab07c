// Several steps of one tile, between two buffers that stay in a core's cache.
#pragma once

#include "base/aligned_room.hpp"
#include "stencils/byte_cells.hpp"

#include <cstddef>

namespace par::detail {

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

  const stencil_code& code_;
  const void* closure_;
  const stencil_pass& pass_;
  triple reach_, origin_, stride_;
  box own_;
  std::byte* buffers_[2];
};

}  // namespace par::detail
