// A stencil, as the headers hand it to the library. Every grid has three axes here: planes, rows and columns.
// One of rank 2 has a single row in each plane, so that kernels always advance along the first axis.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/memory/storage.hpp>
#include <par/detail/stencils/edges.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

PAR_FN constexpr int grid_axis(int rank, int axis) { return axis == rank - 1 ? 2 : axis; }
PAR_FN constexpr int reach_along(int rank, int radius, int grid) { return grid == 2 || grid < rank - 1 ? radius : 0; }

/// One trip from an array to another. Strides count elements.
struct stencil_pass {
  std::byte *from, *to;
  index_t extent[3], from_stride[3], to_stride[3];
  edge_rule rule;
  /// 0 only copies.
  int steps;
  /// Raised to the bits of the last step's largest change, as a double. Null if nobody asks.
  unsigned long long* change;
};

enum stencil_kernel : std::uint8_t {
  /// A thread for each element. It takes every case.
  plain_step,
  /// A thread keeps a few planes in registers.
  narrow_step,
  wide_step,
  /// Several steps on a tile in shared memory. Tiles handle every edge rule, so they also compute the frame
  /// that register streaming leaves out.
  shared_tiles,
  /// Register streaming: several steps at once, each step's last planes held in registers.
  deep_streaming,
  shallow_streaming,
  stencil_kernel_count
};

/// What one thread of a kernel takes. Without columns, the kernel was not compiled.
struct stencil_shape {
  int columns = 0, rows = 1;
  /// For a step, the planes that are loaded at once; for register streaming, the fused steps.
  int depth = 1;
  /// The warps in a block of register streaming.
  int warps = 2;
};

/// The widest load that suits runs of that many bytes, from an aligned start.
PAR_FN constexpr std::size_t run_alignment(std::size_t bytes) {
  return bytes % wide_bytes == 0 ? wide_bytes : bytes & (0 - bytes);
}

inline constexpr int strip_lanes = 32;
/// Whether register streaming computes the border too. Otherwise tiles compute a frame around its strips, which on two
/// axes costs less than edge checks in the streaming kernel would.
PAR_FN constexpr bool streams_to_border(int rank, edge_rule rule) { return rank == 3 && rule == edge_rule::keep; }
/// The columns that a strip loads on each side but cannot store.
PAR_FN constexpr int strip_margin(stencil_shape shape, int radius) {
  return (shape.depth * radius + shape.columns - 1) / shape.columns * shape.columns;
}
/// The elements through which the warps of a strip of rank 3 pass their outer rows.
PAR_FN constexpr int strip_exchange(stencil_shape shape, int radius) {
  return shape.warps * 2 * radius * (strip_lanes + 2) * shape.columns;
}

/// An array of the grid's shape that the body holds, and so is likely to read at each index.
struct stencil_companion {
  const std::byte* start;
  int plane_bytes, row_bytes, element_bytes;
};

struct step_plan {
  /// For each thread, and a multiple of those that it loads at once.
  int planes;
  stencil_companion companions[2];
};

/// Strips have one size and start at equal distances. The last along each axis moves back to fit in the grid.
struct strip_plan {
  int last_start[3];
  /// A multiple of the planes in a window.
  int planes;
  bool loads_wide, stores_wide;
  stencil_companion companions[2];
};

inline constexpr int cells_of_a_thread = 4, largest_tile_block = 1024, most_tile_regions = 6;

struct tile_region {
  int first[3], end[3], tile[3], tiles[3];
  divider by_row, by_plane;
  unsigned end_block;
};

struct tile_plan {
  tile_region regions[most_tile_regions];
  int cells;
};

/// The code that was compiled for one body. What a device cannot run is null.
struct stencil_code {
  body_type body;
  int rank, radius;
  std::size_t from_size, to_size;
  bool has_one_type;
  /// The bound closure's first trip, and the value of edge::constant.
  stencil_pass (*first_pass)(const void* closure);
  const void* (*outside)(const void* closure);

  /// One step of a box whose rows have no gaps and whose neighbours are all there. The pass's arrays start at `first`,
  /// and its extents are the box's. If the body throws, `failed` is the index that did.
  void (*run_box)(const void* closure, const stencil_pass& box, const index_t* first, index_t* failed);
  /// One step of `count` elements of a row, anywhere in the grid. It leaves `at` where it has got to.
  void (*run_carefully)(const void* closure, const stencil_pass& pass, index_t* at, index_t count);
  /// The bits of the largest difference between two rows.
  unsigned long long (*largest_change)(const void* before, const void* after, index_t count);
  /// For the simulator: uses an element of the closure's source, and stores one, through the handles.
  void (*store_watched)(const void* closure, bool is_way_back, const index_t* index, const void* value);

  stencil_shape shapes[stencil_kernel_count];
  const void* kernels[stencil_kernel_count];
};

/// An array of a stencil, before it is bound.
struct stencil_array {
  reference start;
  layout shape;
};

void launch_stencil(const task& what, const stencil_code& code, const stencil_array& from, const stencil_array& to);

/// The closure has `u` as its source, and a spare array as its target. The result ends in `u`. With `measures`, the
/// closure's `change` is raised by the last step.
void launch_steps(const task& what, const stencil_code& code, const layout& u, index_t steps, bool measures);

void check_steps(index_t steps, const std::source_location& where);
void check_until(double tolerance, index_t most, index_t every, const std::source_location& where);
[[noreturn]] void refuse_constant(long double value);
[[noreturn]] void refuse_keep(const std::source_location& where);

}  // namespace par::detail
