// Single instructions, under one spelling for every device.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/instructions.hpp>

#include <bit>
#include <concepts>
#include <cstdio>  // std::printf works in a body, on every device
#include <type_traits>

#if !defined(__GNUC__)
#endif

#if PAR_DETAIL_AMD
// HIP gives device code these only in the global namespace.
namespace std {
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std
#endif

namespace par {
namespace detail {

template <class T>
concept bit_pattern = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// The value's bits, with zeros above them, in a register of 32 or 64 bits.
template <bit_pattern T>
PAR_FN PAR_DETAIL_INLINE auto in_register(T value) {
  using word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return static_cast<word>(static_cast<std::make_unsigned_t<T>>(value));
}

template <bit_pattern T>
inline constexpr int spare_bits = sizeof(T) == 8 ? 0 : 32 - 8 * static_cast<int>(sizeof(T));

void pause_on_host(unsigned nanoseconds);

}  // namespace detail

/// The number of bits that are set.
template <detail::bit_pattern T>
PAR_FN PAR_DETAIL_INLINE int popcount(T value) {
  const auto bits = detail::in_register(value);
#if PAR_DETAIL_DEVICE_PASS
  return sizeof bits == 8 ? __popcll(bits) : __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The zeros above the highest bit that is set. For 0, the type's width.
template <detail::bit_pattern T>
PAR_FN PAR_DETAIL_INLINE int leading_zeros(T value) {
  const auto bits = detail::in_register(value);
#if PAR_DETAIL_DEVICE_PASS
  return (sizeof bits == 8 ? __clzll(bits) : __clz(bits)) - detail::spare_bits<T>;
#else
  return std::countl_zero(bits) - detail::spare_bits<T>;
#endif
}

/// The type's bits in the opposite order.
template <detail::bit_pattern T>
PAR_FN PAR_DETAIL_INLINE T bit_reverse(T value) {
  auto bits = detail::in_register(value);
#if PAR_DETAIL_DEVICE_PASS
  bits = sizeof bits == 8 ? __brevll(bits) : __brev(bits);
#else
  // Swaps the halves, then the halves of each, and so on.
  auto lower = ~decltype(bits){0};
  for (int width = 4 * sizeof bits; width > 0; width /= 2) {
    lower ^= lower << width;
    bits = ((bits >> width) & lower) | ((bits & lower) << width);
  }
#endif
  return static_cast<T>(bits >> detail::spare_bits<T>);
}

/// The zeros below the lowest bit that is set. For 0, the type's width.
template <detail::bit_pattern T>
PAR_FN PAR_DETAIL_INLINE int trailing_zeros(T value) {
#if PAR_DETAIL_DEVICE_PASS
  return par::leading_zeros(par::bit_reverse(value));
#else
  return std::countr_zero(static_cast<std::make_unsigned_t<T>>(value));
#endif
}

/// Pauses this thread for roughly that long, and a millisecond at most, as between tries at a contended element.
/// It orders nothing.
PAR_FN PAR_DETAIL_INLINE void nanosleep(index_t nanoseconds) {
  const auto length = static_cast<unsigned>(nanoseconds < 0 ? 0 : nanoseconds > 1'000'000 ? 1'000'000 : nanoseconds);
#if PAR_DETAIL_DEVICE_PASS
  detail::instruction::pause(length);
#else
  detail::pause_on_host(length);
#endif
}

/// `a * b + c`, rounded once.
#if defined(__GNUC__)
PAR_FN PAR_DETAIL_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
PAR_FN PAR_DETAIL_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
PAR_FN PAR_DETAIL_INLINE float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
PAR_FN PAR_DETAIL_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
#endif

}  // namespace par
