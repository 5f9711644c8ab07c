// Views as spaces, for for_each and the reductions. Under nvcc, include this before any header of range-v3.
#pragma once

#if __has_include(<range/v3/version.hpp>)
#include <par/detail/ranges/range_v3.hpp>
#endif

#include <par/detail/ranges/columns.hpp>
#include <par/par.hpp>

#include <concepts>
#include <ranges>
#include <source_location>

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

inline namespace PAR_DETAIL_COMPILER {

template <class View, class... Rest>
void run_loop_over(View& view, const std::source_location& where, Rest&... rest) {
  const auto launch = []<int Rank>(const space<Rank>& over, const auto& closure) {
    loop_launcher<Rank>{over}(closure);
  };
  lowering<located_view<View>>::run({view, where}, launch, rest...);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// Calls `body` with each item of the view. The parts of a tuple arrive as separate parameters.
template <detail::iterable View, class Body>
void for_each(View&& view, const Body& body, std::source_location where = std::source_location::current()) {
  detail::run_loop_over(view, where, body);
}

template <detail::iterable View, class Body, class A>
void for_each(View&& view, const Body& body, A&& a, std::source_location where = std::source_location::current()) {
  detail::run_loop_over(view, where, body, a);
}

template <detail::iterable View, class Body, class A, class B>
void for_each(View&& view, const Body& body, A&& a, B&& b,
              std::source_location where = std::source_location::current()) {
  detail::run_loop_over(view, where, body, a, b);
}

template <detail::iterable View, class Body, class A, class B, class C>
void for_each(View&& view, const Body& body, A&& a, B&& b, C&& c,
              std::source_location where = std::source_location::current()) {
  detail::run_loop_over(view, where, body, a, b, c);
}

// No default argument can follow a pack, so this one does not learn its caller's line.
template <detail::iterable View, class Body, class... Arguments>
  requires(sizeof...(Arguments) > 3)
void for_each(View&& view, const Body& body, Arguments&&... arguments) {
  detail::run_loop_over(view, std::source_location::current(), body, arguments...);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
