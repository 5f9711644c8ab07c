// Named functions as loop bodies.
#pragma once

#include <par/config.hpp>

#include <type_traits>

namespace par {
namespace detail {

// The function is part of the type, so device code calls it directly and never through a host address.
template <auto Function, class Result, class... Parameters>
struct named_function {
  PAR_FN PAR_DETAIL_PASSES_ON Result operator()(Parameters... parameters) const {
    // A value is copied and not moved, because clang sees through a view's copy in time to vectorise.
    return Function(
        static_cast<std::conditional_t<std::is_reference_v<Parameters>, Parameters, const Parameters&>>(parameters)...);
  }
};

template <auto Function, class Result, class... Parameters>
named_function<Function, Result, Parameters...> name_function(Result (*)(Parameters...));

}  // namespace detail

/// `par::fn<f>` goes wherever a lambda does. Mark `f` with PAR_FN.
template <auto Function>
inline constexpr decltype(detail::name_function<Function>(Function)) fn{};

}  // namespace par
