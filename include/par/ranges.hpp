// Views as spaces, for for_each and the reductions. Under nvcc, include this before any header of range-v3.
#pragma once

#if __has_include(<range/v3/version.hpp>)
#include <par/detail/launch/range_v3.hpp>
#endif

#include <par/detail/launch/columns.hpp>
#include <par/par.hpp>

#include <concepts>
#include <ranges>

namespace par {
namespace detail {

template <std::integral From, class To>
struct view_rule<std::ranges::iota_view<From, To>> {
  static auto of(const std::ranges::iota_view<From, To>& view) {
    const From first = *view.begin();
    if constexpr (std::same_as<To, From>) {
      return counting_axes(first, range(first, *view.end()).size());
    } else if constexpr (std::integral<To>) {
      const auto size = static_cast<index_t>(view.size());
      return counting_axes(first, size > 0 ? size : 0);
    } else {
      return counting_axes(first, endless);
    }
  }
};

}  // namespace detail
}  // namespace par
