// The few things that kernels spell differently for each GPU compiler.
#pragma once

#include <par/config.hpp>
#include <par/detail/task.hpp>

#if PAR_DETAIL_GPU_COMPILER
#include <cuda_runtime_api.h>

#define PAR_DETAIL_TEXT(...) #__VA_ARGS__
#define PAR_DETAIL_EXPANDED_TEXT(...) PAR_DETAIL_TEXT(__VA_ARGS__)

// Lets a kernel take a parameter's address without copying it to local memory.
#if defined(__NVCC__)
#define PAR_DETAIL_IN_PLACE __grid_constant__
#else
#define PAR_DETAIL_IN_PLACE
#endif

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

inline int load_kernel(const void* kernel, void** function) {
  const cudaError_t result = cudaGetFuncBySymbol(reinterpret_cast<cudaFunction_t*>(function), kernel);
  if (result != cudaSuccess) cudaGetLastError();  // or the user's next check would find it
  return result;
}

inline constexpr gpu_toolchain this_toolchain{gpu_vendor::cuda, PAR_DETAIL_EXPANDED_TEXT(__CUDA_ARCH_LIST__),
                                              load_kernel};
inline const bool announced = announce(this_toolchain.vendor);

/// A kernel may be started while the one before it ends. This waits until that one's results are there.
__device__ PAR_DETAIL_INLINE void overlap_with_neighbours() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ PAR_DETAIL_INLINE bool is_shared_address(const void* address) { return __isShared(address) != 0; }

/// Ends this thread alone. A trap would ruin the device for the whole process.
__device__ PAR_DETAIL_INLINE void end_thread() {
#if PAR_DETAIL_DEVICE_PASS
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
#endif
