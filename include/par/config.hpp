// What differs between a plain compiler and a GPU compiler.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define PAR_DETAIL_GPU_COMPILER 1
#define PAR_DETAIL_COMPILER with_cuda
/// Marks a helper, functor or lambda that runs on every device.
#define PAR_FN __host__ __device__
#else
#define PAR_DETAIL_GPU_COMPILER 0
#define PAR_DETAIL_COMPILER host_only
#define PAR_FN
#ifndef __device__
#define __device__
#endif
#ifndef __host__
#define __host__
#endif
#endif

// A GPU compiler reads each file twice: once for the host and once for the device.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PAR_DETAIL_DEVICE_PASS 1
#else
#define PAR_DETAIL_DEVICE_PASS 0
#endif

#if defined(__GNUC__)
#define PAR_DETAIL_INLINE inline __attribute__((always_inline))
#define PAR_DETAIL_OUT_OF_LINE __attribute__((noinline))
#define PAR_DETAIL_FLATTEN __attribute__((flatten))
#else
#define PAR_DETAIL_INLINE inline
#define PAR_DETAIL_OUT_OF_LINE
#define PAR_DETAIL_FLATTEN
#endif

namespace par {

/// The type of sizes and indices, and what a body's `auto` parameter gets.
using index_t = std::int64_t;

/// The most axes that an array or a space can have.
inline constexpr int max_rank = 4;

}  // namespace par
