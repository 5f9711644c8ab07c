// What every block of one launch on the host has in common.
#pragma once

#include "base/text.hpp"

#include <par/detail/blocks/blocks.hpp>

#include <string>

namespace par::detail::sim {
class context;
}

namespace par::detail::blocks {

/// Counts with x fastest.
inline xyz<int> coordinates_of(index_t number, xyz<int> among) {
  return {static_cast<int>(number % among.x), static_cast<int>(number / among.x % among.y),
          static_cast<int>(number / among.x / among.y)};
}

struct host_launch {
  const kernel_code& code;
  const void* closure;
  const grid& shape;
  int warp_size;
  /// Null on the CPU.
  sim::context* simulated;

  xyz<int> block_dim() const { return as_xyz(shape.threads()); }
  xyz<int> grid_dim() const { return as_xyz(shape.blocks()); }
  thread_place place_of(xyz<int> block, int thread) const {
    return {coordinates_of(thread, block_dim()), block, block_dim(), grid_dim()};
  }
  std::string place() const { return place_text(location_of(shape)); }

  static xyz<int> as_xyz(dim of) { return {static_cast<int>(of.x), static_cast<int>(of.y), static_cast<int>(of.z)}; }
};

}  // namespace par::detail::blocks
