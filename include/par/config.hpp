// What differs between a plain compiler and a GPU compiler.
#pragma once

#include <cstddef>
#include <cstdint>

// The build reads these three.
#define PAR_VERSION_MAJOR 0
#define PAR_VERSION_MINOR 3
#define PAR_VERSION_PATCH 0
/// For comparing: 1.2.3 is 10203.
#define PAR_VERSION (PAR_VERSION_MAJOR * 10000 + PAR_VERSION_MINOR * 100 + PAR_VERSION_PATCH)

// HIP has two platforms: clang builds for AMD's GPUs, and nvcc for NVIDIA's.
#if defined(__HIP__)
#define PAR_DETAIL_AMD 1
#include <hip/hip_runtime.h>
#else
#define PAR_DETAIL_AMD 0
#endif

#if PAR_DETAIL_AMD || (defined(__CUDACC__) && defined(__HIP_PLATFORM_NVIDIA__))
#define PAR_DETAIL_HIP 1
#define PAR_DETAIL_COMPILER with_hip
#elif defined(__CUDACC__)
#define PAR_DETAIL_HIP 0
#define PAR_DETAIL_COMPILER with_cuda
#else
#define PAR_DETAIL_HIP 0
#endif

#ifdef PAR_DETAIL_COMPILER
#define PAR_DETAIL_GPU_COMPILER 1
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

// To nvcc a call of a host function, or an implicit `this`, is a mere warning, and the kernel then lacks that code.
#ifdef __NVCC__
#pragma nv_diag_error 20011, 20013, 20014, 20015, 2908
#endif

// A GPU compiler reads each file twice: once for the host and once for the device.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define PAR_DETAIL_DEVICE_PASS 1
#else
#define PAR_DETAIL_DEVICE_PASS 0
#endif

// Clang's rules for device code differ from nvcc's. It also reads CUDA files, as clang-tidy.
#if PAR_DETAIL_GPU_COMPILER && defined(__clang__) && !defined(__NVCC__)
#define PAR_DETAIL_CLANG_GPU 1
#else
#define PAR_DETAIL_CLANG_GPU 0
#endif

// Marks the host's version of a function that the device pass has its own of. clang checks device code in both passes.
#if PAR_DETAIL_CLANG_GPU
#define PAR_DETAIL_HOST_TWIN PAR_FN
#else
#define PAR_DETAIL_HOST_TWIN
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

#define PAR_DETAIL_TEXT(...) #__VA_ARGS__
#define PAR_DETAIL_EXPANDED_TEXT(...) PAR_DETAIL_TEXT(__VA_ARGS__)

// For whatever has a static. g++ would make that one for the whole process, although each plugin may have its own par.
#if defined(__GNUC__) && defined(__ELF__)
#define PAR_DETAIL_PER_MODULE __attribute__((visibility("hidden")))
#else
#define PAR_DETAIL_PER_MODULE
#endif
#ifdef __NVCC__
// The mark is needless, and no mistake, on a function for a type in an unnamed namespace.
#pragma nv_diag_suppress 1407
#endif

// For the steps from a flattened host loop to its body. Clang flattens one level only. GCC flattens all, but may miss
// a body that is called from a function whose inlining is forced.
#if defined(__clang__)
#define PAR_DETAIL_PASSES_ON PAR_DETAIL_FLATTEN PAR_DETAIL_INLINE
#else
#define PAR_DETAIL_PASSES_ON inline
#endif

// Around kernels that unroll a user's body. Clang warns where one is too large, but the tuner just passes that kernel
// by.
#if PAR_DETAIL_CLANG_GPU
#define PAR_DETAIL_BEGIN_UNROLLING \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpass-failed\"")
#define PAR_DETAIL_END_UNROLLING _Pragma("clang diagnostic pop")
#else
#define PAR_DETAIL_BEGIN_UNROLLING
#define PAR_DETAIL_END_UNROLLING
#endif

// Before a host loop in which no pass writes what another uses.
#if defined(__clang__) || defined(__NVCC__) || !defined(__GNUC__)
#define PAR_DETAIL_INDEPENDENT
#else
#define PAR_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace par {

/// The type of sizes and indices, and what a body's `auto` parameter gets.
using index_t = std::int64_t;

/// The most axes that an array or a space can have.
inline constexpr int max_rank = 4;

namespace detail {
/// The base of a class that owns something or marks a scope, and so can be neither copied nor moved.
struct immovable {
  immovable() = default;
  immovable(const immovable&) = delete;
  immovable& operator=(const immovable&) = delete;
};
}  // namespace detail

}  // namespace par
