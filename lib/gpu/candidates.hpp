// The shapes worth trying for one loop.
#pragma once

#include "gpu/shape.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace par::detail::gpu {

struct loop_facts {
  proof shown;
  /// The smallest among the closure's handles.
  std::size_t element_size;
  /// False for a kernel that was not compiled, or that spills where the plain one does not.
  std::array<bool, loop_kernel_count> usable;
  index_t resident_threads;
};

/// Whether that kernel gives the right result for this loop.
bool is_allowed(int kernel, const index_space& space, const loop_facts& facts);

/// Never empty. The likeliest winner is first.
std::vector<shape> candidates_for(const index_space& space, const loop_facts& facts);

/// For a loop too small to tune: blocks that are small enough to reach every multiprocessor.
shape small_loop_shape(index_t size, int multiprocessors);

}  // namespace par::detail::gpu
