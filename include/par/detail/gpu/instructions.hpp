// The instructions of warps, and of 16-bit floats, as each vendor spells them.
#pragma once

#include <par/config.hpp>

#include <cstdint>

#if PAR_DETAIL_DEVICE_PASS
namespace par::detail::instruction {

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
__device__ PAR_DETAIL_INLINE lanes match(lanes among, std::uint32_t word) { return __match_any_sync(among, word); }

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

}  // namespace par::detail::instruction
#endif
