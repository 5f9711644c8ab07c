// The kernels that reduce a whole space: which to use, and their grid. Neither changes the result.
#pragma once

#include "gpu/planned_work.hpp"

#include <par/detail/reductions/reduction.hpp>

namespace par::detail::gpu {

std::vector<kernel> load_tree_kernels(device& on, const task& what, const reduction_code& code);
plan tree_kernel_for(const index_space& space, attempt& launch);
/// It still lacks its memory. Each of the `pieces` is to fill the device.
reduction_plan tree_plan_for(const device& on, int number, const index_space& space, index_t pieces = 1);
/// Every chunk's positions divide it.
index_t largest_tree_chunk();
/// Leaves the next launch only the chunks of those positions.
void keep_positions(reduction_plan& tree, int number, index_t begin, index_t end);
void start_tree(int number, const reduction_plan& tree, const void* identity, const index_space& space,
                attempt& launch);

/// All of a space, however large.
gpu_box whole_box(const index_space& space);

}  // namespace par::detail::gpu
