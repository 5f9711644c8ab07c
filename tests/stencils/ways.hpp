// Every way in which a device may take a stencil's steps.
#pragma once

#include "stencils/host_passes.hpp"
#include "stencils/stencil_work.hpp"
#include "support/support.hpp"

#include <par/stencil.hpp>
#include <utility>

namespace stencils {

/// Calls `check` with each GPU kernel, or with small and large tiles on the CPU, and then as par would choose.
/// A forced kernel that cannot take the arrays gives way to another, so this returns a bit for each that really ran.
template <class Check>
unsigned in_every_way(const Check& check) {
  namespace inner = par::detail;
  unsigned ran = 0;
  if (par::current_device().is_gpu()) {
    for (int kernel = 0; kernel < inner::stencil_kernel_count; ++kernel) {
      CAPTURE(kernel);
      inner::forced_stencil_kernel = kernel;
      inner::started_stencil_kernels = 0;
      check();
      ran |= inner::started_stencil_kernels & 1U << kernel;
    }
    inner::forced_stencil_kernel = -1;
  } else if (!on_simulator()) {
    for (const int depth : {1, 2, 5}) {
      CAPTURE(depth);
      inner::forced_host_depth = depth;
      check();
    }
    inner::forced_host_depth = 0;
  }
  check();
  return ran;
}

inline constexpr unsigned every_kernel = (1U << par::detail::stencil_kernel_count) - 1,
                          step_kernels = (1U << par::detail::shared_tiles) - 1,
                          tile_kernel = 1U << par::detail::shared_tiles;

/// On a GPU, fails unless each of the `wanted` kernels is among those that ran.
inline void require_kernels(unsigned ran, unsigned wanted) {
  if (par::current_device().is_gpu()) CHECK((ran & wanted) == wanted);
}

}  // namespace stencils
