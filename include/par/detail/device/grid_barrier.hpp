// The barrier between the blocks of a launch, all of which are resident.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/vendor.hpp>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// A cluster has a barrier in hardware. Returns false, and does nothing, unless the launch is one cluster.
__device__ PAR_DETAIL_INLINE bool try_cluster_barrier([[maybe_unused]] unsigned blocks) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  unsigned in_cluster = 0;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(in_cluster));
  if (in_cluster == blocks) {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    return true;
  }
#endif
  return false;
}

/// Once any thread has failed, those that come here end. Otherwise they would wait for it for ever, or go on in a loop
/// that needs its results to stop.
__device__ PAR_DETAIL_INLINE void grid_barrier(const gpu_box& box) {
  const auto has_failed = [&] { return box.can_fail && box.tag.has_failed(); };
  const unsigned blocks = gridDim.x * gridDim.y * gridDim.z;
  if (blocks == 1 || !try_cluster_barrier(blocks)) {
    __syncthreads();
    if (blocks > 1 && (threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
      // Together the blocks add exactly the top bit, so it flips and the count is ready for the next barrier.
      constexpr unsigned top_bit = 1U << 31;
      const bool is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
      unsigned* const arrivals = &box.tag.counters->arrivals;
      const unsigned before = lanes::add_releasing(arrivals, is_first ? top_bit - (blocks - 1) : 1);
      while (((lanes::load_acquiring(arrivals) ^ before) & top_bit) == 0 && !has_failed()) {
      }
    }
    if (blocks > 1) __syncthreads();
  }
  if (has_failed()) end_thread();
}

}  // namespace par::detail
#endif
