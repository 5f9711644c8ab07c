// Makes Thrust or rocThrust use par's stream and memory pool.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_calls.hpp>

#include <cstddef>

#if PAR_DETAIL_GPU_COMPILER
#include <thrust/execution_policy.h>

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

struct pool_allocator {
  using value_type = char;
  const gpu_access* gpu;

  char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(gpu->allocate(bytes)); }
  void deallocate(char* block, std::size_t /*bytes*/) const { gpu->free(block); }
};

inline auto policy_for(const gpu_access& gpu) {
#if PAR_DETAIL_AMD
  return thrust::hip::par(pool_allocator{&gpu}).on(stream_of(gpu));
#else
  return thrust::cuda::par_nosync(pool_allocator{&gpu}).on(stream_of(gpu));
#endif
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
#endif
