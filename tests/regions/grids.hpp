// Runs a check with each kind of grid that a region or a queue of jobs can get.
#pragma once

#include "support/support.hpp"

namespace regions {

/// On a GPU: one block, a cluster, an odd few and all that fit, with each of `kernels` and each of the `team_sizes`.
/// Then the tuner's choice.
template <class Check>
void for_each_grid(int kernels, std::initializer_list<unsigned> team_sizes, const Check& check) {
  using par::detail::grid_tuning;
  for (int kernel = 0; kernel < kernels && par::current_device().is_gpu(); ++kernel) {
    const unsigned threads = kernels > 1 ? 1024 : 256;
    for (grid_tuning grid : std::vector<grid_tuning>{
             {kernel, 1, threads}, {kernel, 8, 256, 1}, {kernel, 5, 256}, {kernel, 1 << 20, threads}}) {
      for (const unsigned size : team_sizes) {
        CAPTURE(kernel, grid.blocks, size);
        grid.team_size = size;
        const par::detail::value_scope forced(par::detail::forced_grid, grid);
        check();
      }
    }
  }
  check();
}

template <class Check>
void for_each_region_grid(const Check& check) {
  for_each_grid(std::size(par::detail::region_kernels), {1}, check);
}

}  // namespace regions
