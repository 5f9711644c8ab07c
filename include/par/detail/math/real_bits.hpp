// What the host's vector functions are built from. None of it branches, so a loop that calls them still vectorises.
#pragma once

#include <par/config.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace par::detail::math {

template <class T>
inline constexpr bool is_single = std::is_same_v<T, float>;
template <class T>
using bits = std::conditional_t<is_single<T>, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr bits<T> exponent_bias = std::numeric_limits<T>::max_exponent - 1;
template <class T>
inline constexpr bits<T> sign_bit = bits<T>{1} << (8 * sizeof(T) - 1);
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
/// From here on, every number is whole.
template <class T>
inline constexpr T first_whole = static_cast<T>(bits<T>{1} << fraction_bits<T>);
/// Adding it rounds a small number to a whole one, which the sum's lowest bits then hold.
template <class T>
inline constexpr T rounder = 3 * first_whole<T> / 2;

template <class T>
PAR_DETAIL_INLINE bits<T> bits_of(T value) {
  return __builtin_bit_cast(bits<T>, value);
}
template <class T>
PAR_DETAIL_INLINE T from_bits(bits<T> word) {
  return __builtin_bit_cast(T, word);
}

/// The whole number nearest to a small one, in any rounding mode: the sum keeps some bits of the fraction, which are
/// then cut off. With the rounder alone, rounding upwards would give the ceiling.
template <class T>
struct nearest_whole {
  static constexpr int guard_bits = is_single<T> ? 12 : 24;
  static constexpr T shifter = rounder<T> / (1 << guard_bits);
  bits<T> shifted;

  PAR_DETAIL_INLINE explicit nearest_whole(T x)
      : shifted(bits_of(x + (shifter + T{0.5})) >> guard_bits << guard_bits) {}
  PAR_DETAIL_INLINE T value() const { return from_bits<T>(shifted) - shifter; }
  /// Its lowest bits, as an integer.
  PAR_DETAIL_INLINE bits<T> low_bits() const { return shifted >> guard_bits; }
};

/// With `?:` a compiler would move the arithmetic of each side into a branch, and then not dare to take it out again.
template <class T>
PAR_DETAIL_INLINE T choose(bool first, T one, T other) {
  const bits<T> mask = bits<T>{0} - static_cast<bits<T>>(first);
  return from_bits<T>((bits_of(one) & mask) | (bits_of(other) & ~mask));
}

template <class T>
PAR_DETAIL_INLINE T size_of(T value) {
  return from_bits<T>(bits_of(value) & ~sign_bit<T>);
}
/// Negated if `sign` has its highest bit.
template <class T>
PAR_DETAIL_INLINE T signed_by(T value, bits<T> sign) {
  return from_bits<T>(bits_of(value) ^ (sign & sign_bit<T>));
}

/// The coefficients start with the highest power's. Each set here is a Chebyshev fit over the range that its caller
/// names.
template <class T, class... Rest>
PAR_DETAIL_INLINE T polynomial(T x, T total, Rest... lower) {
  ((total = total * x + lower), ...);
  return total;
}

/// A number with twice a double's digits.
struct exact {
  double high, low;
};

/// `larger` has the higher exponent, or is 0.
PAR_DETAIL_INLINE exact exact_sum(double larger, double smaller) {
  const double sum = larger + smaller;
  return {sum, smaller - (sum - larger)};
}

PAR_DETAIL_INLINE exact exact_product(double a, double b) {
  const double product = a * b;
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__aarch64__)
  return {product, std::fma(a, b, -product)};
#else
  const auto upper = [](double whole) { return from_bits<double>((bits_of(whole) + (1U << 26)) >> 27 << 27); };
  const double a1 = upper(a), a2 = a - a1, b1 = upper(b), b2 = b - b1;
  return {product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2};
#endif
}

}  // namespace par::detail::math
