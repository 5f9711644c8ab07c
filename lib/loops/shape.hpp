// A launch shape, and the grids that cover a space with it. Plain arithmetic: tests run it without a GPU.
#pragma once

#include "gpu/driver.hpp"

#include <par/detail/loops/shapes.hpp>
#include <par/space.hpp>

#include <string>

namespace par::detail::gpu {

/// How a loop's indices are dealt to a GPU's threads.
struct shape {
  /// A position in loop_kernels.
  int kernel = 0;
  /// In a block.
  unsigned threads = largest_loop_block;
  /// The most threads of a block along the last axis.
  unsigned width = largest_loop_block;
  /// The indices of each thread, where the kernel leaves that open.
  unsigned per_thread = 1;
  /// The threads of a block across the planes, in a space that has three axes or more.
  unsigned depth = 1;

  friend bool operator==(const shape&, const shape&) = default;
};

/// "tile4x1/32x8": the kernel, then the block.
std::string shape_name(const shape& form);

/// The grid for all of `space`, whether or not a device would accept it.
struct grid_size {
  index_t x = 1, y = 1, z = 1;
  extent3 block;
};
grid_size grid_for(const shape& form, const index_space& space);

/// The share of the launched slots that hold an index.
double occupancy_of(const shape& form, const index_space& space);

/// -1 if one launch can cover `space`. Otherwise the axis to halve.
int axis_to_split(const grid_size& grid, const index_space& space);
gpu_box box_for(const shape& form, const index_space& space);

/// Calls `launch(box, geometry)` for parts of `space` that cover each index once, within every device's limits.
template <class Launch>
void for_each_box(const shape& form, const index_space& space, const Launch& launch) {
  const grid_size grid = grid_for(form, space);
  const int axis = axis_to_split(grid, space);
  if (axis < 0) {
    const extent3 blocks{static_cast<unsigned>(grid.x), static_cast<unsigned>(grid.y), static_cast<unsigned>(grid.z)};
    return launch(box_for(form, space), launch_geometry{blocks, grid.block});
  }
  const index_t whole = space.axes[axis].size();
  // Halves that are multiples of 256 keep wide loads aligned.
  const index_t half = whole >= 1024 ? whole / 512 * 256 : whole / 2;
  for_each_box(form, space.part(axis, 0, half), launch);
  for_each_box(form, space.part(axis, half, whole - half), launch);
}

}  // namespace par::detail::gpu
