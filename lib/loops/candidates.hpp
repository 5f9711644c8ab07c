// The shapes worth trying for one loop.
#pragma once

#include "gpu/attempt.hpp"
#include "loops/shape.hpp"

#include <vector>

namespace par::detail::gpu {

/// Whether that kernel gives the right result for this loop.
bool is_allowed(int kernel, const index_space& space, attempt& launch);

/// Never empty. The likeliest winner is first.
std::vector<shape> candidates_for(const index_space& space, attempt& launch);

/// For a loop too small to tune: blocks that are small enough to reach every multiprocessor.
shape small_loop_shape(index_t size, int multiprocessors);

}  // namespace par::detail::gpu
