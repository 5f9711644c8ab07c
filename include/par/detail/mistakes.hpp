// Catches slips for which the compiler's own error would not say what to write.
#pragma once

#include <par/detail/lambda_traits.hpp>
#include <par/space.hpp>

#include <string_view>
#include <type_traits>

namespace par::detail {

template <class T, int... Ranks>
inline constexpr bool converts_to_space = (std::is_convertible_v<const T&, space<Ranks>> || ...);

/// Takes whatever is no space. It is a conversion, so the overloads of <par/ranges.hpp> go before it.
struct not_a_space {
  template <class T>
    requires(!converts_to_space<T, 1, 2, 3, 4>)
  not_a_space(const T& /*given*/) {
    static_assert(!std::is_floating_point_v<T>, "par: a count must be an integer; write 1'000'000 and not 1e6");
    static_assert(std::is_floating_point_v<T>,
                  "par: a loop runs over indices; write par::for_each(a.size(), [=] __device__ (int i) { ... }), or "
                  "include <par/ranges.hpp> to run over the elements of an array");
  }
};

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

}  // namespace par::detail
