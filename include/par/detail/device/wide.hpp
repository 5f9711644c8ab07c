// How code inside a body learns, while its kernel is being compiled, what kind of kernel that is: whether it wants
// wide loads, may have teams, or is a probe that never runs the body.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <cstdint>

#if PAR_DETAIL_GPU_COMPILER

namespace par::detail {

// Nothing sets them, but the optimiser has to suppose that the host might.
#if PAR_DETAIL_CLANG_GPU
inline __constant__ int never_set[6];  // clang sees that nothing sets a static one
#else
static __constant__ int never_set[6];
#endif

/// Always false when it runs, which is always safe. The optimiser takes it to be what a kernel declares.
__device__ PAR_DETAIL_INLINE bool in_wide_kernel() { return never_set[0] != 0; }
/// Likewise.
__device__ PAR_DETAIL_INLINE bool in_kernel_without_teams() { return never_set[1] != 0; }
/// Likewise. See body_probe.hpp.
__device__ PAR_DETAIL_INLINE bool in_probe() { return never_set[2] != 0; }
/// Likewise. This probe counts only the arrays that a region's body uses between its inner loops.
__device__ PAR_DETAIL_INLINE bool in_region_probe() { return never_set[3] != 0; }
/// Likewise, and a probe declares it inside each inner loop.
__device__ PAR_DETAIL_INLINE bool in_probed_loop() { return never_set[4] != 0; }
/// Likewise, and each index of a loop with par::seeded declares it.
__device__ PAR_DETAIL_INLINE bool in_seeded_index() { return never_set[5] != 0; }

/// Device code reaches an array's elements through this, so that a region's probe can hide its inner loops' uses.
/// Other kernels get no code for it. From sm_100 on it would cost teams their wide loads, so there every use counts,
/// and a region keeps its second barrier.
__device__ PAR_DETAIL_INLINE std::byte* probed_address(std::byte* data) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 1000 && defined(__NVCC__)
  if (in_region_probe()) asm volatile("mov.u64 %0, %1;" : "=l"(data) : "l"(in_probed_loop() ? nullptr : data));
#endif
  return data;
}

/// Makes the probe count that word of the closure as used. Other kernels get no code for it.
__device__ PAR_DETAIL_INLINE void use_in_probe([[maybe_unused]] std::uint64_t word) {
#if defined(__CUDA_ARCH__)
  if (in_probe()) asm volatile("" : : "l"(word));
#endif
}

enum class probe_kind : std::uint8_t { none, whole_body, between_loops };

/// Every kernel of par calls it first. Promising alignment gives wide loads, but costs the read-only loads that the
/// compiler may reorder, so only kernels that can use the promise make it.
template <bool Wide, bool MayHaveTeams = false, probe_kind Probe = probe_kind::none>
__device__ PAR_DETAIL_INLINE void declare_wide_kernel() {
#if PAR_DETAIL_DEVICE_PASS
  const bool as_declared = in_wide_kernel() == Wide;
  __builtin_assume(as_declared);
  const bool teams_as_declared = in_kernel_without_teams() != MayHaveTeams;
  __builtin_assume(teams_as_declared);
  const bool probe_as_declared = in_probe() == (Probe != probe_kind::none);
  __builtin_assume(probe_as_declared);
  const bool region_probe_as_declared = in_region_probe() == (Probe == probe_kind::between_loops);
  __builtin_assume(region_probe_as_declared);
#endif
}

/// The same value, with its history hidden. The optimiser gives up on comparing addresses that took long to compute.
template <class Integer>
__device__ PAR_DETAIL_INLINE Integer opaque(Integer value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof value == 8) {
    asm("" : "+l"(value));
  } else {
    asm("" : "+r"(value));
  }
#elif PAR_DETAIL_DEVICE_PASS
  asm("" : "+v"(value));
#endif
  return value;
}

}  // namespace par::detail

#endif
