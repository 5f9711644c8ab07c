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

/// For a loop whose indices all run at once: blocks that are small enough to reach every multiprocessor.
shape small_loop_shape(index_t size, int multiprocessors);
/// That shape, and those that may beat it where each index takes long.
std::vector<shape> small_loop_candidates(const index_space& space, attempt& launch);

}  // namespace par::detail::gpu
