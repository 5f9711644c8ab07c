// A grid on a GPU, for any kernel that has been loaded there.
#pragma once

#include "blocks/limits.hpp"
#include "gpu/device.hpp"

namespace par::detail::blocks {

/// Lets the kernel have all the dynamic shared memory that the device can give. Call it once, in a device::scope.
void allow_large_shared_memory(gpu::device& on, const gpu::kernel& code);

/// They refer to `on` and `code`.
grid_limits gpu_limits(gpu::device& on, const gpu::kernel& code, bool cooperative);

/// For a grid that has passed check_grid.
gpu::launch_geometry geometry_for(const grid& shape, bool cooperative);

}  // namespace par::detail::blocks
