// Functions that keep a CPU loop on vector instructions. Each is within 4 units in the last place, with the standard's
// infinities, zeros and NaNs, and sets no errno that you can rely on.
#pragma once

#include <par/config.hpp>
#include <par/par.hpp>

#include <cmath>
#include <concepts>
#include <type_traits>

// A GPU has its own. So has a compiler that may reorder sums, which would undo the roundings that these rely on. Some
// of clang's flags for that define no macro, so it is told to keep the order.
#if PAR_DETAIL_DEVICE_PASS || defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#define PAR_DETAIL_MATH(standard, own) std::standard
#else
#ifdef __clang__
#pragma float_control(precise, on, push)
#endif
#include <par/detail/math/circular.hpp>
#include <par/detail/math/exponentials.hpp>
#ifdef __clang__
#pragma float_control(pop)
#endif
#define PAR_DETAIL_MATH(standard, own) detail::math::own
#endif

namespace par {
namespace detail {

template <class T>
concept math_argument = std::same_as<T, float> || std::same_as<T, double> || std::integral<T>;

/// As in the standard, integers count as doubles.
template <class... Arguments>
using math_result = std::conditional_t<(std::same_as<Arguments, float> && ...), float, double>;

}  // namespace detail

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> exp(T x) {
  return PAR_DETAIL_MATH(exp, exp)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> log(T x) {
  return PAR_DETAIL_MATH(log, log)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> sin(T x) {
  return PAR_DETAIL_MATH(sin, circular<false>)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> cos(T x) {
  return PAR_DETAIL_MATH(cos, circular<true>)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> tanh(T x) {
  return PAR_DETAIL_MATH(tanh, tanh)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument T>
PAR_FN PAR_DETAIL_INLINE detail::math_result<T> erf(T x) {
  return PAR_DETAIL_MATH(erf, erf)(static_cast<detail::math_result<T>>(x));
}

template <detail::math_argument Base, detail::math_argument Power>
PAR_FN PAR_DETAIL_INLINE detail::math_result<Base, Power> pow(Base x, Power y) {
  using T = detail::math_result<Base, Power>;
#if defined(__CUDA_ARCH__) && (PAR_DETAIL_CLANG_GPU || CUDART_VERSION < 12060)
  // The function for floats is further off in CUDA 12.0, and as clang builds it.
  return static_cast<T>(std::pow(static_cast<double>(x), static_cast<double>(y)));
#else
  return PAR_DETAIL_MATH(pow, pow)(static_cast<T>(x), static_cast<T>(y));
#endif
}

}  // namespace par
