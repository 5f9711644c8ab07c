// The instructions of warps, of pauses and of 16-bit floats, as each vendor spells them.
#pragma once

#include <par/config.hpp>

#include <cstdint>

#if PAR_DETAIL_DEVICE_PASS
namespace par::detail::instruction {

#if PAR_DETAIL_AMD
// The lanes of a wave run in step, so no instruction has to wait for any.
#if defined(__GFX8__) || defined(__GFX9__)
inline constexpr int warp_size = 64;
#else
inline constexpr int warp_size = 32;
#endif
/// A set of lanes, as wide as any warp.
using lanes = std::uint64_t;

__device__ PAR_DETAIL_INLINE int lane() {
  return static_cast<int>(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)));
}

__device__ PAR_DETAIL_INLINE void sync_warp(lanes /*among*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ PAR_DETAIL_INLINE lanes ballot(lanes among, bool vote) { return __ballot(vote) & among; }
__device__ PAR_DETAIL_INLINE lanes active() { return __ballot(1); }

__device__ PAR_DETAIL_INLINE void pause(unsigned nanoseconds) {
  // Each takes 64 cycles.
  for (unsigned passed = 0; passed < nanoseconds; passed += 40) __builtin_amdgcn_s_sleep(1);
}

__device__ PAR_DETAIL_INLINE std::uint32_t shuffle(lanes /*among*/, std::uint32_t word, int from) {
  return __builtin_amdgcn_ds_bpermute((from & (warp_size - 1)) * 4, static_cast<int>(word));
}
/// A lane whose source is outside the warp keeps its own word.
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_inside(lanes among, std::uint32_t word, int from) {
  return shuffle(among, word, from >= 0 && from < warp_size ? from : lane());
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_up(lanes among, std::uint32_t word, int by) {
  return shuffle_inside(among, word, lane() - by);
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_down(lanes among, std::uint32_t word, int by) {
  return shuffle_inside(among, word, lane() + by);
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_xor(lanes among, std::uint32_t word, int bits) {
  return shuffle_inside(among, word, lane() ^ bits);
}

__device__ PAR_DETAIL_INLINE float widen_half(std::uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }
template <class Real>
__device__ PAR_DETAIL_INLINE std::uint16_t round_to_half(Real value) {
  return __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value));
}
#else
inline constexpr int warp_size = 32;
/// A set of lanes, as wide as a warp.
using lanes = unsigned;

__device__ PAR_DETAIL_INLINE int lane() {
  int number = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

__device__ PAR_DETAIL_INLINE void sync_warp(lanes among) { __syncwarp(among); }
__device__ PAR_DETAIL_INLINE lanes ballot(lanes among, bool vote) { return __ballot_sync(among, vote); }
__device__ PAR_DETAIL_INLINE lanes active() { return __activemask(); }

__device__ PAR_DETAIL_INLINE void pause(unsigned nanoseconds) {
#if __CUDA_ARCH__ >= 700
  asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
#else
  // A cycle stands for a nanosecond.
  for (const long long start = clock64(); clock64() - start < nanoseconds;) {
  }
#endif
}

__device__ PAR_DETAIL_INLINE std::uint32_t shuffle(lanes among, std::uint32_t word, int from) {
  return __shfl_sync(among, word, from);
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_up(lanes among, std::uint32_t word, int by) {
  return __shfl_up_sync(among, word, by);
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_down(lanes among, std::uint32_t word, int by) {
  return __shfl_down_sync(among, word, by);
}
__device__ PAR_DETAIL_INLINE std::uint32_t shuffle_xor(lanes among, std::uint32_t word, int bits) {
  return __shfl_xor_sync(among, word, bits);
}

__device__ PAR_DETAIL_INLINE float widen_half(std::uint16_t bits) {
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
__device__ PAR_DETAIL_INLINE std::uint16_t round_to_half(float value) {
  std::uint16_t bits = 0;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
__device__ PAR_DETAIL_INLINE std::uint16_t round_to_half(double value) {
  std::uint16_t bits = 0;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
  return bits;
}
#endif

/// The lanes that have this word. Only NVIDIA's cards since Volta have an instruction for it.
__device__ PAR_DETAIL_INLINE lanes match(lanes among, std::uint32_t word) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  return __match_any_sync(among, word);
#else
  lanes same = ballot(among, true);
  for (int bit = 0; bit < 32; ++bit) {
    const bool mine = (word >> bit & 1) != 0;
    const lanes set = ballot(among, mine);
    same &= mine ? set : ~set;
  }
  return same;
#endif
}

}  // namespace par::detail::instruction
#endif
