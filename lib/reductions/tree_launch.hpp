// The kernels that reduce a whole space: which to use, and their grid. Neither changes the result.
#pragma once

#include "gpu/attempt.hpp"

#include <par/detail/reductions/reduction.hpp>

namespace par::detail::gpu {

std::vector<kernel> load_tree_kernels(device& on, const task& what, const reduction_code& code);
int tree_kernel_for(const index_space& space, attempt& launch);
/// Plans a reduction whose workspace is not allocated yet. Each of the `pieces` gets enough blocks to fill the device.
reduction_plan tree_plan_for(const device& on, int number, const index_space& space, index_t pieces = 1);
/// The positions in the largest chunk, which is a multiple of every other chunk.
index_t largest_tree_chunk();
/// Leaves the next launch only the chunks of those positions.
void keep_positions(reduction_plan& tree, int number, index_t begin, index_t end);
void start_tree(int number, const reduction_plan& tree, const void* identity, const index_space& space,
                attempt& launch);

}  // namespace par::detail::gpu
