// All that reductions and atomics need from a vendor's device code.
#pragma once

#include <par/config.hpp>

#include <cstdint>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail::lanes {

/// The threads that can exchange values without a barrier. A wave of 64 is two such groups.
inline constexpr unsigned width = 32;

#if PAR_DETAIL_AMD
__device__ PAR_DETAIL_INLINE std::uint32_t read_below(std::uint32_t word, unsigned distance) {
  return __shfl_up(word, distance, width);
}
__device__ PAR_DETAIL_INLINE std::uint32_t read_above(std::uint32_t word, unsigned distance) {
  return __shfl_down(word, distance, width);
}
__device__ PAR_DETAIL_INLINE std::uint32_t swap_among(unsigned /*among*/, std::uint32_t word, unsigned mask) {
  return __shfl_xor(word, static_cast<int>(mask), width);
}
__device__ PAR_DETAIL_INLINE bool are_together() { return true; }
__device__ PAR_DETAIL_INLINE void sync(unsigned /*among*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ PAR_DETAIL_INLINE unsigned ballot(bool vote) {
  return static_cast<unsigned>(__ballot(vote) >> (__lane_id() & width));
}
__device__ PAR_DETAIL_INLINE unsigned ballot_among(unsigned among, bool vote) { return ballot(vote) & among; }
__device__ PAR_DETAIL_INLINE std::uint32_t read_among(unsigned /*among*/, std::uint32_t word, unsigned from) {
  return __shfl(word, static_cast<int>(from), width);
}
__device__ PAR_DETAIL_INLINE void publish([[maybe_unused]] const void* address) {
#if PAR_DETAIL_DEVICE_PASS
  asm volatile("" : : "v"(address) : "memory");
#endif
}
__device__ PAR_DETAIL_INLINE void fence() { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }
__device__ PAR_DETAIL_INLINE unsigned add_releasing(unsigned* counter, unsigned term) {
  return __hip_atomic_fetch_add(counter, term, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
__device__ PAR_DETAIL_INLINE unsigned load_acquiring(unsigned* counter) {
  return __hip_atomic_load(counter, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ PAR_DETAIL_INLINE unsigned count_around(unsigned* counter, unsigned last) {
  return __builtin_amdgcn_atomic_inc32(counter, last, __ATOMIC_RELAXED, "agent");
}

// Older versions of HIP have no atomicMin for signed integers of 8 bytes.
template <bool Lowest, class Integer>
__device__ PAR_DETAIL_INLINE Integer atomic_extreme(Integer* target, Integer value) {
  return Lowest ? __hip_atomic_fetch_min(target, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
                : __hip_atomic_fetch_max(target, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
#else
/// Every lane calls these two, and gets the word of the lane that far away, or its own if there is none.
__device__ PAR_DETAIL_INLINE std::uint32_t read_below(std::uint32_t word, unsigned distance) {
  return __shfl_up_sync(~0U, word, distance);
}
__device__ PAR_DETAIL_INLINE std::uint32_t read_above(std::uint32_t word, unsigned distance) {
  return __shfl_down_sync(~0U, word, distance);
}

/// Whether every lane is here. They can then be named by a constant, which spares the hardware a slow comparison of
/// sets. Never vote among whichever lanes happen to be here: beside retry loops, such votes have hung an H200.
__device__ PAR_DETAIL_INLINE bool are_together() { return __activemask() == ~0U; }

/// Only the lanes in the set `among` call these four. A lane whose check has failed no longer votes.
__device__ PAR_DETAIL_INLINE unsigned ballot_among(unsigned among, bool vote) {
  return __ballot_sync(among, vote) & among;
}
__device__ PAR_DETAIL_INLINE std::uint32_t read_among(unsigned among, std::uint32_t word, unsigned from) {
  return __shfl_sync(among, word, static_cast<int>(from));
}
__device__ PAR_DETAIL_INLINE std::uint32_t swap_among(unsigned among, std::uint32_t word, unsigned mask) {
  return __shfl_xor_sync(among, word, static_cast<int>(mask));
}
__device__ PAR_DETAIL_INLINE void sync(unsigned among) { are_together() ? __syncwarp() : __syncwarp(among); }

/// The set of lanes that vote true.
__device__ PAR_DETAIL_INLINE unsigned ballot(bool vote) { return __ballot_sync(~0U, vote); }

/// The optimiser moves the uses of a restrict pointer across barriers, unless the pointer has left its sight.
__device__ PAR_DETAIL_INLINE void publish([[maybe_unused]] const void* address) {
#if PAR_DETAIL_DEVICE_PASS
  asm volatile("" : : "l"(address) : "memory");
#endif
}

/// Orders this thread's earlier and later accesses for the whole device. It is lighter than __threadfence().
__device__ PAR_DETAIL_INLINE void fence() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

/// An atomic addition with release order, and a load with acquire order, for the whole device.
__device__ PAR_DETAIL_INLINE unsigned add_releasing(unsigned* counter, unsigned term) {
  return fence(), atomicAdd(counter, term);
}
__device__ PAR_DETAIL_INLINE unsigned load_acquiring(unsigned* counter) {
  unsigned value = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
#else
  value = *static_cast<volatile unsigned*>(counter);
  fence();
#endif
  return value;
}

/// Adds one, or starts again from 0 after `last`. Returns the count before.
__device__ PAR_DETAIL_INLINE unsigned count_around(unsigned* counter, unsigned last) {
  return atomicInc(counter, last);
}

template <bool Lowest, class Integer>
__device__ PAR_DETAIL_INLINE Integer atomic_extreme(Integer* target, Integer value) {
  return Lowest ? atomicMin(target, value) : atomicMax(target, value);
}
#endif

/// Every lane calls these two, and gets the word of lane `from`, or of the lane whose number differs by `mask`'s bits.
__device__ PAR_DETAIL_INLINE std::uint32_t read(std::uint32_t word, unsigned from) {
  return read_among(~0U, word, from);
}
__device__ PAR_DETAIL_INLINE std::uint32_t swap(std::uint32_t word, unsigned mask) {
  return swap_among(~0U, word, mask);
}

/// The hardware's atomic float addition flushes subnormals to zero. That cannot change a sum with this term.
__device__ PAR_DETAIL_INLINE bool adds_exactly(float term) { return !(fabsf(term) < 0x1p-100F); }

/// The type that the vendor's atomic functions take for an integer of 4 or 8 bytes.
template <class T>
using atomic_integer = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, int, unsigned>,
                                          std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>;

}  // namespace par::detail::lanes
#endif
