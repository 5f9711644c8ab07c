// Every way in which a device may take a stencil's steps.
#pragma once

#include "stencils/host_passes.hpp"
#include "stencils/stencil_work.hpp"
#include "support/support.hpp"

#include <par/stencil.hpp>
#include <utility>

namespace stencils {

/// Calls `check` with each GPU kernel, or with small and large tiles on the CPU, and then as par would choose.
template <class Check>
void in_every_way(const Check& check) {
  namespace inner = par::detail;
  if (par::current_device().is_gpu()) {
    for (int kernel = 0; kernel < inner::stencil_kernel_count; ++kernel) {
      CAPTURE(kernel);
      inner::forced_stencil_kernel = kernel;
      check();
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
}

}  // namespace stencils
