// IEEE 754's 16-bit float, with the same results on every device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/short_real.hpp>
#include <par/detail/device/instructions.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace par {
namespace detail {

inline float widen_half(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16, magnitude = bits & 0x7FFFU;
  if (magnitude < 0x0400) return (sign != 0 ? -0x1p-24F : 0x1p-24F) * static_cast<float>(magnitude);
  const std::uint32_t exponent_gap = magnitude < 0x7C00 ? 127 - 15 : 255 - 31;
  return std::bit_cast<float>(sign | ((magnitude << 13) + (exponent_gap << 23)));
}

/// To the nearest, and to the even one in a tie.
inline std::uint16_t round_to_half(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const auto sign = static_cast<std::uint16_t>(bits >> 48 & 0x8000);
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023;
  constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
  const std::uint64_t fraction = bits & (leading_one - 1);
  if (exponent == 1024 && fraction != 0) return 0x7FFF;
  if (exponent > 15) return sign | 0x7C00;
  if (exponent < -25) return sign;

  const int dropped = 42 + (exponent < -14 ? -14 - exponent : 0);
  const std::uint64_t digits = leading_one | fraction, tie = std::uint64_t{1} << (dropped - 1);
  const std::uint64_t kept = (digits + tie - 1 + (digits >> dropped & 1)) >> dropped;
  // The leading one, and any carry, add to the exponent.
  return static_cast<std::uint16_t>(sign | (kept + (exponent < -14 ? 0 : (exponent + 14) << 10)));
}

}  // namespace detail

/// Two halves give a half. With any other number, a half converts to float first.
class half : public detail::short_real<half> {
 public:
  half() = default;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  PAR_FN PAR_DETAIL_INLINE half(Number value) {
#if PAR_DETAIL_DEVICE_PASS
    // An integer that a float rounds is too large for a half anyway.
    using wide = std::conditional_t<std::is_same_v<Number, double>, double, float>;
    bits_ = detail::instruction::round_to_half(static_cast<wide>(value));
#else
    bits_ = detail::round_to_half(static_cast<double>(value));
#endif
  }

  PAR_FN PAR_DETAIL_INLINE operator float() const {
#if PAR_DETAIL_DEVICE_PASS
    return detail::instruction::widen_half(bits_);
#else
    return detail::widen_half(bits_);
#endif
  }
};

/// `a * b + c`, rounded once.
template <std::same_as<half> Half>
PAR_FN half fma(Half a, Half b, Half c) {
  return detail::fma_made_odd(a, b, c);
}

}  // namespace par

template <>
class std::numeric_limits<par::half> : public par::detail::short_real_limits<par::half, 11> {};
