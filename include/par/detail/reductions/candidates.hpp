// What argmin and argmax compare. Values that differ in the body's type must not tie by being rounded. The host cannot
// see what a __device__ lambda returns, so the types here do not depend on that.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/reductions/narrowing.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace par::detail {

/// A double, as the nearest float and how many doubles lie between the two. It fills what is padding beside an index.
struct split_double {
  float rounded = 0;
  std::int32_t rest = 0;
};

template <class T>
using compared_as = std::conditional_t<real<T> && sizeof(T) < sizeof(double), split_double, T>;

template <class T>
PAR_FN PAR_DETAIL_INLINE constexpr T leading_part(T value) {
  return value;
}
PAR_FN PAR_DETAIL_INLINE constexpr float leading_part(split_double value) { return value.rounded; }

template <class T>
PAR_FN PAR_DETAIL_INLINE std::int32_t rest_of(T /*value*/) {
  return 0;
}
PAR_FN PAR_DETAIL_INLINE std::int32_t rest_of(split_double value) { return value.rest; }

template <class Result>
PAR_FN PAR_DETAIL_INLINE double exact_double(const Result& result) {
  const auto value = value_as<double>(result);
  if constexpr (whole_number<Result> && sizeof(Result) >= sizeof(double)) {
    constexpr double beyond = std::is_signed_v<Result> ? 0x1p63 : 0x1p64;
    PAR_ASSERT(value < beyond && static_cast<Result>(value) == result,
               "argmin or argmax would round an integer before comparing it; name the body's own type");
  }
  return value;
}

PAR_FN PAR_DETAIL_INLINE split_double split(double value) {
  const auto rounded = static_cast<float>(value);
  if (is_nan(value)) return {rounded};
  const auto between = static_cast<std::int64_t>(sort_rank(value) - sort_rank(static_cast<double>(rounded)));
  // Beyond the normal floats, too many doubles lie between to be counted one by one.
  const std::uint32_t exponent = same_bits<std::uint32_t>(rounded) >> 23 & 0xFF;
  return {rounded, static_cast<std::int32_t>(exponent == 0 || exponent == 0xFF ? between >> 31 : between)};
}

template <class T, class Result>
PAR_FN PAR_DETAIL_INLINE compared_as<T> candidate_as(const Result& result) {
  constexpr bool fits_a_float =
      number<Result> && std::numeric_limits<Result>::digits <= std::numeric_limits<float>::digits;
  if constexpr (!real<T>) {
    return value_as<T>(result);
  } else if constexpr (std::is_same_v<T, double>) {
    return exact_double(result);
  } else if constexpr (fits_a_float) {
    return {static_cast<float>(result)};
  } else if constexpr (std::is_constructible_v<double, const Result&>) {
    return split(exact_double(result));
  } else {
    return {static_cast<float>(value_as<T>(result))};
  }
}

/// For where only the index is wanted: an integer that is in the order of the body's values, with every NaN in front.
template <bool Lowest, class Result>
PAR_FN PAR_DETAIL_INLINE std::uint64_t order_key(const Result& result) {
  if constexpr (number<Result>) {
    return is_nan(result) ? (Lowest ? 0 : UINT64_MAX) : sort_rank(result) + std::uint64_t{real<Result> ? 1 : 0};
  } else {
    return order_key<Lowest>(value_as<double>(result));
  }
}

}  // namespace par::detail
