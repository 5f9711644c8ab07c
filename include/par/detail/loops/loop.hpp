// A loop, as for_each hands it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/loops/shapes.hpp>
#include <par/space.hpp>

namespace par::detail {

/// The code that was compiled for one body. What a device cannot run is null.
struct loop_code {
  body_type body;
  /// Runs the positions from `begin` up to `end`. If the body throws, `failed` is the position that did.
  void (*run_positions)(const void* closure, const index_space& space, index_t begin, index_t end, index_t& failed);
  void (*run_index)(const void* closure, const index_t* index);
  const void* kernels[loop_kernel_count];
};

void launch_loop(const task& what, const loop_code& code, const index_space& space);

}  // namespace par::detail
