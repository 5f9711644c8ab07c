// A result may have a narrower type than the values that it comes from. A value that does not fit is an error.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/base/rule.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace par::detail {

template <class T>
concept whole_number = std::integral<T> && !std::same_as<T, bool>;

/// Whether `From` reaches higher than `To`.
template <class From, class To>
concept outgrows =
    whole_number<From> && whole_number<To> && (std::numeric_limits<From>::digits > std::numeric_limits<To>::digits);

template <std::integral To, std::integral From>
PAR_FN PAR_DETAIL_INLINE bool fits_in(From value) {
  const auto narrowed = static_cast<To>(value);
  if constexpr (std::is_signed_v<From> && !std::is_signed_v<To>) {
    if (value < 0) return false;
  } else if constexpr (!std::is_signed_v<From> && std::is_signed_v<To>) {
    if (narrowed < 0) return false;
  }
  return static_cast<From>(narrowed) == value;
}

PAR_DETAIL_RULE(keeps_fraction,
                "par: a floating-point value would lose its fraction in an integer result; write the identity as 0.0, "
                "or name the type as in par::sum<double>")
PAR_DETAIL_RULE(result_converts,
                "par: a reduction's body and operation must return values that convert to the result's type")

/// What a body returned, as a T.
template <class T, class Result>
PAR_FN PAR_DETAIL_INLINE T value_as(const Result& result) {
  keeps_fraction<!(fractional<Result> && whole_number<T>)>();
  result_converts<std::is_constructible_v<T, const Result&>>();
  if constexpr (outgrows<Result, T> || (whole_number<T> && std::is_signed_v<Result> && !std::is_signed_v<T>)) {
    PAR_ASSERT(fits_in<T>(result),
               "a value or a total does not fit the result's type. Widen the type that is named, or that of the "
               "identity or the output; to wrap around, cast in the body");
  }
  return static_cast<T>(result);
}

/// What an operation returned for two values of type T. C++ promotes small integers, which widens nothing.
template <class T, class Result>
PAR_FN PAR_DETAIL_INLINE T combined_as(const Result& result) {
  if constexpr (whole_number<T> && sizeof(T) < sizeof(int) && std::same_as<Result, int>) {
    return static_cast<T>(result);
  } else {
    return value_as<T>(result);
  }
}

/// The type in which an operation gets two values of type T, from a body that returns `Result`. Where the body's type
/// reaches higher, a total that outgrows T must not wrap around unseen.
template <class T, class Result>
using operand_for = std::conditional_t<outgrows<std::remove_cvref_t<Result>, T> && sizeof(T) < sizeof(std::int64_t),
                                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>, T>;

}  // namespace par::detail
