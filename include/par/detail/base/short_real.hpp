// What the floats of 16 bits have in common.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>

#include <cfloat>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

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

/// `a * b + c` for 16-bit floats, as a float that rounds as the exact value does. Their product is exact, unless it is
/// too small or too large for its last digits to matter.
PAR_FN PAR_DETAIL_INLINE float fma_made_odd(float a, float b, float c) {
#if PAR_DETAIL_DEVICE_PASS
  const float product = a * b, sum = std::fma(a, b, c), of_c = sum - product;
  // A compiler may fuse the product into the sums below, where one that has overflowed would seem to leave a rest.
  if (!(std::fabs(product) <= FLT_MAX)) return sum;
  return made_odd(sum, (product - (sum - of_c)) + (c - of_c));
#else
  // MinGW's fma of floats rounds wrongly, and a CPU's doubles are fast.
  const double product = double{a} * b, sum = product + c, of_c = sum - product;
  const double odd = made_odd(sum, (product - (sum - of_c)) + (c - of_c));
  const auto nearest = static_cast<float>(odd);
  return made_odd(nearest, odd - nearest);
#endif
}

/// `Real` converts from any number, and to float.
template <class Real>
class short_real {
 public:
  PAR_FN static constexpr Real from_bits(std::uint16_t bits) {
    Real value{};
    value.bits_ = bits;
    return value;
  }
  PAR_FN constexpr std::uint16_t bits() const { return bits_; }

  PAR_FN constexpr Real operator-() const { return from_bits(bits_ ^ 0x8000); }

  // A float has enough digits that rounding through it gives the exactly rounded result.
  PAR_FN Real& operator+=(float other) { return self() = float{self()} + other; }
  PAR_FN Real& operator-=(float other) { return self() = float{self()} - other; }
  PAR_FN Real& operator*=(float other) { return self() = float{self()} * other; }
  PAR_FN Real& operator/=(float other) { return self() = float{self()} / other; }

 private:
  friend Real;

  short_real() = default;
  PAR_FN Real& self() { return static_cast<Real&>(*this); }

  std::uint16_t bits_;
};

template <class Real>
concept sixteen_bit_real = std::derived_from<Real, short_real<Real>>;

/// For a sign, an exponent, and `Digits` digits of which the first is not stored.
template <class Real, int Digits>
class short_real_limits {
  static constexpr int one_exponent = 1 << (Digits - 1), infinite = 0x8000 - one_exponent;
  /// Of logarithms, in thousandths.
  static constexpr int decimals_in_bit = 301;

 public:
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true, has_denorm_loss = false;
  static constexpr bool is_iec559 = Digits == 11, is_bounded = true, is_modulo = false;
  static constexpr bool traps = false, tinyness_before = false;
  static constexpr auto has_denorm = std::numeric_limits<float>::has_denorm;
  static constexpr std::float_round_style round_style = std::round_to_nearest;
  static constexpr int radix = 2, digits = Digits, max_exponent = 1 << (15 - Digits), min_exponent = 3 - max_exponent;
  static constexpr int digits10 = (Digits - 1) * decimals_in_bit / 1000;
  static constexpr int max_digits10 = 2 + Digits * decimals_in_bit / 1000;
  static constexpr int min_exponent10 = (min_exponent - 1) * decimals_in_bit / 1000;
  static constexpr int max_exponent10 = max_exponent * decimals_in_bit / 1000;

  PAR_FN static constexpr Real(min)() noexcept { return Real::from_bits(one_exponent); }
  PAR_FN static constexpr Real(max)() noexcept { return Real::from_bits(infinite - 1); }
  PAR_FN static constexpr Real lowest() noexcept { return -(max)(); }
  PAR_FN static constexpr Real epsilon() noexcept { return Real::from_bits((max_exponent - Digits) * one_exponent); }
  PAR_FN static constexpr Real round_error() noexcept { return Real::from_bits((max_exponent - 2) * one_exponent); }
  PAR_FN static constexpr Real infinity() noexcept { return Real::from_bits(infinite); }
  PAR_FN static constexpr Real quiet_NaN() noexcept { return Real::from_bits(infinite + one_exponent / 2); }
  PAR_FN static constexpr Real signaling_NaN() noexcept { return Real::from_bits(infinite + one_exponent / 4); }
  PAR_FN static constexpr Real denorm_min() noexcept { return Real::from_bits(1); }
};

}  // namespace detail

// Templates, so that no other number converts to 16 bits to meet them.
template <detail::sixteen_bit_real Real>
PAR_FN Real operator+(Real a, Real b) {
  return a += b;
}
template <detail::sixteen_bit_real Real>
PAR_FN Real operator-(Real a, Real b) {
  return a -= b;
}
template <detail::sixteen_bit_real Real>
PAR_FN Real operator*(Real a, Real b) {
  return a *= b;
}
template <detail::sixteen_bit_real Real>
PAR_FN Real operator/(Real a, Real b) {
  return a /= b;
}

}  // namespace par
