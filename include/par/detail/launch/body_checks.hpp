// Compile-time checks on a body, each with a message that says what to write.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/launch/lambda_traits.hpp>
#include <par/detail/launch/signature.hpp>

#include <string_view>
#include <type_traits>

namespace par::detail {

/// <par/eigen.hpp> sets it, since Eigen's copies never say that they cannot throw.
template <class T>
inline constexpr bool copy_may_throw = false;

/// Handles are trivially copyable in the device pass. Elsewhere, a copy that can throw is one that allocates.
template <class T>
constexpr bool can_be_sent() {
  if constexpr (copyable_as_bytes<T>) {
    return true;
  } else if constexpr (PAR_DETAIL_DEVICE_PASS) {
    return copy_may_throw<T> && std::is_trivially_destructible_v<T>;
  } else {
    return PAR_DETAIL_GPU_COMPILER || copy_may_throw<T> ? std::is_copy_constructible_v<T>
                                                        : std::is_nothrow_copy_constructible_v<T>;
  }
}

template <class T>
inline constexpr bool owns_no_host_memory = can_be_sent<T>();

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wdeprecated-builtins"
#endif
/// It has a destructor and no copy constructor, so each copy would free what the original owns. The standard's trait
/// cannot ask about the constructor alone.
template <class T>
inline constexpr bool destroys_what_it_shares = __has_trivial_copy(T) && !std::is_trivially_destructible_v<T>;
#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class T>
inline constexpr bool is_bare_function = std::is_function_v<std::remove_pointer_t<T>>;

/// A lambda with neither `__device__` nor PAR_FN, under nvcc. Only its name tells it from a functor.
template <class T>
constexpr bool is_host_only_lambda() {
#if defined(__NVCC__)
  return !is_device_lambda<T> && !is_host_device_lambda<T> &&
         std::string_view(__PRETTY_FUNCTION__).find("T = lambda ") != std::string_view::npos;
#else
  return false;
#endif
}

PAR_DETAIL_RULE(is_no_function, "par: a function's address means nothing on a GPU; write par::fn<f> in place of f")
PAR_DETAIL_RULE(space_is_one_argument,
                "par: the space is one argument; write par::ndrange(h, w) for two axes, or par::range(first, last)")
PAR_DETAIL_RULE(lambda_is_marked, "par: mark the lambda for the GPU: [=] __device__ (int i) { ... }")
PAR_DETAIL_RULE(captures_fit,
                "par: the body captures something that owns host memory, such as a std::vector or a par::vector; pass "
                "the vector as an argument, par::for_each(n, body, v), or its object as std::ref(object), or capture "
                "a par::view, par::borrow(v) or a par::array")
PAR_DETAIL_RULE(captures_free_nothing,
                "par: the body captures a copy of an object with a destructor, which would free its memory twice; pass "
                "std::ref(object) as an argument, and take it by reference")
PAR_DETAIL_RULE(arguments_fit,
                "par: an argument must be a par::array, a view, a vector, a string, a std::span or a trivially "
                "copyable value; pass any other object as std::ref(object)")
PAR_DETAIL_RULE(body_is_const,
                "par: every index shares the body, so it cannot change itself; remove mutable, or make "
                "operator() const, and keep results in a par::array")
PAR_DETAIL_RULE(
    parameters_fit,
    "par: the body must take one index for each axis, or a job and a par::appender, after a par::team for teams (a "
    "region's takes only the team, and a kernel's a par::thread), then the arguments; a std::vector<T> or a "
    "std::span<T> "
    "arrives as a par::view<T>, by value, a std::array as a copy, and std::cref(x) as a const reference")

/// True if `Body` can be called with the `Leading` types and then the `Arguments`. Otherwise says why not.
template <class Body, class Leading, class... Arguments>
constexpr bool check_body() {
  constexpr bool bare_function = is_bare_function<Body> || (is_bare_function<Arguments> || ...);
  if constexpr (!is_no_function<!bare_function>() || !space_is_one_argument<!std::is_arithmetic_v<Body>>() ||
                !lambda_is_marked<!is_host_only_lambda<Body>()>()) {
    return false;
  } else {
    constexpr bool can_be_copied =
        captures_free_nothing<!destroys_what_it_shares<Body>>() && captures_fit<owns_no_host_memory<Body>>() &&
        arguments_fit<((owns_no_host_memory<Arguments> && !destroys_what_it_shares<Arguments>) && ...)>();
    if constexpr (!PAR_DETAIL_DEVICE_PASS && is_device_lambda<Body>) {
      return can_be_copied;
    } else {
      using parameters = parameters_of<closure<Body, Arguments...>, Leading>;
      constexpr bool callable = parameters::callable, callable_if_mutable = parameters::callable_if_mutable;
      return can_be_copied && body_is_const<(callable || !callable_if_mutable)>() &&
             parameters_fit<(callable || callable_if_mutable)>();
    }
  }
}

}  // namespace par::detail
