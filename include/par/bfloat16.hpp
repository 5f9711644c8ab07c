// A float of 16 bits with a float's range and 8 binary digits, with the same results on every device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/base/short_real.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace par {
namespace detail {

/// Whichever neighbour of the exact value has an odd last digit, given the nearest and what that leaves out.
/// A later rounding to fewer digits then cannot mistake it for a tie.
template <class Real, class Wider>
PAR_FN PAR_DETAIL_INLINE Real made_odd(Real nearest, Wider left_out) {
  if (!(left_out < 0 || left_out > 0)) return nearest;
  const bool overshoots = nearest != 0 && (left_out < 0) == (nearest > 0);
  return same_bits<Real>((same_bits<bits_type<Real>>(nearest) - (overshoots ? 1 : 0)) | 1);
}

/// A float that rounds to the same bfloat16 as `value` does.
template <class Number>
PAR_FN PAR_DETAIL_INLINE float towards_bfloat16(Number value) {
  if constexpr (std::same_as<Number, float> || sizeof(Number) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_floating_point_v<Number>) {
    const auto nearest = static_cast<float>(value);
    return made_odd(nearest, value - nearest);
  } else {
    // A double holds each part exactly.
    const Number low = value % 0x10000;
    const auto high = static_cast<double>(value - low), sum = high + static_cast<double>(low);
    return towards_bfloat16(made_odd(sum, static_cast<double>(low) - (sum - high)));
  }
}

}  // namespace detail

/// Two of them give a bfloat16. With any other number, one converts to float first.
class bfloat16 : public detail::short_real<bfloat16> {
 public:
  bfloat16() = default;

  /// To the nearest, and to the even one in a tie.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  PAR_FN PAR_DETAIL_INLINE bfloat16(Number value) {
    const float wide = detail::towards_bfloat16(value);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits_) : "f"(wide));
#else
    const auto all = detail::same_bits<std::uint32_t>(wide);
    bits_ = static_cast<std::uint16_t>(detail::is_nan(wide) ? 0x7FFF : (all + 0x7FFF + (all >> 16 & 1)) >> 16);
#endif
  }

  PAR_FN PAR_DETAIL_INLINE operator float() const { return detail::same_bits<float>(std::uint32_t{bits_} << 16); }
};

/// `a * b + c`, rounded once.
template <std::same_as<bfloat16> Real>
PAR_FN bfloat16 fma(Real a, Real b, Real c) {
  const double product = double{a} * double{b}, sum = product + double{c}, of_c = sum - product;
  return detail::made_odd(sum, (product - (sum - of_c)) + (double{c} - of_c));
}

}  // namespace par

template <>
class std::numeric_limits<par::bfloat16> : public par::detail::short_real_limits<par::bfloat16, 8> {};
