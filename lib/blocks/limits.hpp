// The grids that a device can launch.
#pragma once

#include <par/grid.hpp>

#include <functional>
#include <string_view>

namespace par::detail::blocks {

/// For one kernel on one device. The defaults are those of the CPU and the simulator: what the roomiest GPU allows.
struct grid_limits {
  std::string_view device;
  /// The most threads in a block that the kernel was promised. 0 if it was not.
  index_t launch_bound = 0;
  index_t threads = 1024;
  dim block{1024, 1024, 64}, grid{INT32_MAX, 65535, 65535};
  /// Dynamic, beside the kernel's tiles.
  index_t shared_bytes = index_t{227} * 1024;
  /// Blocks times threads, along one axis.
  index_t threads_along_axis = INT64_MAX;
  /// How many blocks of this shape can run at once. Empty unless the launch is cooperative.
  std::function<index_t(const par::grid&)> resident_blocks = nullptr;
};

/// For a grid that has passed check_grid.
inline index_t volume(dim of) { return of.x * of.y * of.z; }

/// Throws, with the value and the limit, if the grid cannot be launched. No blocks at all is allowed.
void check_grid(const grid& shape, const grid_limits& limits);

/// A grid along x with at least `wanted.blocks().x` threads, or as many as can be resident.
grid grid_for_count(const grid& wanted, const grid_limits& limits);

}  // namespace par::detail::blocks
