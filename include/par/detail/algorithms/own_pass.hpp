// One pass of an algorithm that needs no vendor's library. Its threads never wait for each other, so any may fail.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_calls.hpp>
#include <par/detail/device/report.hpp>

#include <algorithm>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// The adjacent elements that one thread takes.
inline constexpr index_t run_length = 16;

inline index_t runs_in(index_t size) { return (size + run_length - 1) / run_length; }

template <class Pass>
__global__ void __launch_bounds__(algorithm_block)
    run_pass(const PAR_DETAIL_IN_PLACE gpu_box box, index_t size, const PAR_DETAIL_IN_PLACE Pass pass) {
  note_box(box);
  const index_t stride = index_t{gridDim.x} * algorithm_block * run_length;
  for (index_t first = (index_t{blockIdx.x} * algorithm_block + threadIdx.x) * run_length; first < size;
       first += stride) {
    pass(first, first + run_length < size ? first + run_length : size);
  }
}

/// Calls `pass(first, end)` for each run of `size` elements.
template <class Pass>
void start_pass(const gpu_access& gpu, index_t size, const Pass& pass) {
  constexpr index_t most_blocks = index_t{1} << 20;
  gpu_box box{};
  box.tag = gpu.tag();
  box.rank = rank_of_algorithm;
  start_kernel(gpu, run_pass<Pass>, (std::min)(runs_in(size) / algorithm_block + 1, most_blocks), 0, box, size, pass);
}

}  // namespace par::detail
#endif
