// Operations that give one answer on every device, for NaN, signed zeros and overflow too.
#pragma once

#include <par/config.hpp>

#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace par {
class bfloat16;
class half;
}  // namespace par

namespace par::detail {

template <class T>
concept real = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, half> || std::same_as<T, bfloat16>;

/// With long double too, which only the host has.
template <class T>
concept fractional = real<T> || std::is_floating_point_v<T>;

/// The numbers that every device has.
template <class T>
concept number = real<T> || (std::integral<T> && sizeof(T) <= 8);

template <class T>
using bits_type =
    std::conditional_t<sizeof(T) == 1, std::uint8_t,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                          std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>>;

template <class To, class From>
PAR_FN PAR_DETAIL_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <real T>
inline constexpr auto infinity_bits =
    static_cast<bits_type<T>>((1ULL << (8 * sizeof(T) - 1)) - (1ULL << (std::numeric_limits<T>::digits - 1)));

/// Under -ffinite-math-only, which -ffast-math includes, a compiler may assume that no value is infinite or a NaN.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
inline constexpr bool has_only_finite_values = true;
#else
inline constexpr bool has_only_finite_values = false;
#endif

template <class T>
PAR_FN PAR_DETAIL_INLINE bool is_nan([[maybe_unused]] const T& value) {
  if constexpr (fractional<T>) {
    return value != value;
  } else {
    return false;
  }
}

/// Devices make NaNs with different bits.
template <class T>
PAR_FN T with_standard_nan(const T& value) {
  if constexpr (fractional<T>) {
    if (is_nan(value)) return std::numeric_limits<T>::quiet_NaN();
  }
  return value;
}

/// An unsigned integer that sorts as the key does: the two zeros tie, and every NaN comes after infinity.
template <number Key>
PAR_FN bits_type<Key> sort_rank(Key key) {
  using bits = bits_type<Key>;
  constexpr auto sign = static_cast<bits>(bits{1} << (8 * sizeof(Key) - 1));
  if constexpr (real<Key>) {
    const auto in_order = [](bits raw) { return static_cast<bits>((raw & sign) != 0 ? ~raw : raw | sign); };
    const auto raw = same_bits<bits>(key);
    // The subtraction wraps the NaNs that have a sign around, from the start to the end.
    return static_cast<bits>(in_order(raw == sign ? 0 : raw) - in_order(static_cast<bits>(sign | infinity_bits<Key>)));
  } else {
    return static_cast<bits>(static_cast<bits>(key) ^ (std::is_signed_v<Key> ? sign : 0));
  }
}

/// The first number from `low` up to `high` for which `is_before` is false, or `high`. std::partition_point has no
/// device code.
template <class Integer, class Predicate>
PAR_FN PAR_DETAIL_INLINE Integer first_not(Integer low, Integer high, const Predicate& is_before) {
  while (low < high) {
    const Integer middle = low + (high - low) / 2;
    is_before(middle) ? low = middle + 1 : high = middle;
  }
  return low;
}

/// Integers wrap around.
struct add {
  template <class T>
  PAR_FN PAR_DETAIL_INLINE T operator()(const T& a, const T& b) const {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
    } else {
      return static_cast<T>(a + b);
    }
  }
};

/// IEEE 754's minimum or maximum: a NaN wins, and -0 is below +0.
template <bool Lowest>
struct extreme {
  template <number T>
  PAR_FN static constexpr T identity() {
    using limits = std::numeric_limits<T>;
    if constexpr (real<T> && !has_only_finite_values) return Lowest ? limits::infinity() : -limits::infinity();
    return Lowest ? (limits::max)() : limits::lowest();
  }

  template <class T>
  PAR_FN PAR_DETAIL_INLINE static bool beats(T a, T b) {
    return Lowest ? a < b : b < a;
  }

  /// A NaN may lose its bits.
  template <number T>
  PAR_FN PAR_DETAIL_INLINE T operator()(T a, T b) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::same_as<T, float>) {
      if constexpr (Lowest) asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      if constexpr (!Lowest) asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
      return a;
    } else
#endif
      return one_of(a, b);
  }

  template <number T>
  PAR_FN PAR_DETAIL_INLINE static T one_of(T a, T b) {
    if constexpr (real<T>) {
      // Equal values differ in the sign of zero at most.
      const auto x = same_bits<bits_type<T>>(a), y = same_bits<bits_type<T>>(b);
      const T tied = same_bits<T>(static_cast<bits_type<T>>(Lowest ? x | y : x & y));
      const T better = beats(a, b) || is_nan(a) ? a : b;
      return a == b ? tied : better;
    } else {
      return beats(b, a) ? b : a;
    }
  }
};

}  // namespace par::detail
