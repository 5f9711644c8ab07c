// A block's shared memory on a GPU, and the barrier between blocks.
#pragma once

#include <par/config.hpp>
#include <par/detail/blocks/blocks.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/device/vendor.hpp>

#include <cstddef>

#if PAR_DETAIL_DEVICE_PASS
namespace par::detail {

template <class Tile, int Which>
__device__ PAR_DETAIL_INLINE Tile& gpu_tile() {
  // Bytes, because shared memory cannot run a constructor.
  alignas(Tile) __shared__ std::byte tile[sizeof(Tile)];
  return *reinterpret_cast<Tile*>(tile);
}

/// Every block is resident. Once any thread has failed, the threads that come here end, or they would wait for ever.
__device__ inline void gpu_grid_barrier(const gpu_box& box) {
  const auto has_failed = [&] { return box.can_fail && box.tag.has_failed(); };
  __threadfence();
  __syncthreads();
  bool passed = false;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    // Together the blocks add exactly the top bit, so it flips and the count is ready for the next barrier.
    constexpr unsigned top_bit = 1U << 31;
    const bool is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
    unsigned* const counter = &box.tag.counters->arrivals;
    const unsigned before = atomicAdd(counter, is_first ? top_bit - (gridDim.x * gridDim.y * gridDim.z - 1) : 1);
    const volatile unsigned& arrivals = *counter;
    do {
      passed = ((arrivals ^ before) & top_bit) != 0;
    } while (!passed && !has_failed());
    __threadfence();
  }
  if (!vote_of_first_thread(passed)) end_thread();
  // There, a vote is stale if thread 0 has ended.
  if (PAR_DETAIL_AMD && has_failed()) end_thread();
}

}  // namespace par::detail
#endif
