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
  return detail::fma_made_odd(a, b, c);
}

}  // namespace par

template <>
class std::numeric_limits<par::bfloat16> : public par::detail::short_real_limits<par::bfloat16, 8> {};
