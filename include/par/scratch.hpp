// Working memory for one index or one team: what a local std::vector was.
#pragma once

#include <par/config.hpp>
#include <par/detail/teams/team_closure.hpp>
#include <par/for_each.hpp>

namespace par {
namespace detail {

template <class T>
struct scratch_request {
  index_t count;
};

template <class T>
struct passing<scratch_request<T>> {
  using type = scratch_view<T>;
  static constexpr bool borrows = false;
  static loan lend(const scratch_request<T>& /*wanted*/) { return {}; }
  static type pass(const scratch_request<T>& wanted, const loan& /*none*/) {
    return {view<T>(reference{}, {{{wanted.count}}, {{1}}})};
  }
};

template <class T>
struct passing<const scratch_request<T>> : passing<scratch_request<T>> {};

inline namespace PAR_DETAIL_COMPILER {

template <class Closure>
  requires Closure::has_scratch
struct loop_kind<Closure> {
  template <int Rank>
  static void launch(const task& what, const space<Rank>& over) {
    launch_as_teams<nothing>(*static_cast<const Closure*>(what.closure), over);
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

/// An argument of for_each. It arrives as a `view<T>` of `count` elements without values.
template <element T, detail::integer Count>
[[nodiscard]] detail::scratch_request<T> scratch(Count count) {
  const index_t elements = detail::to_index(count);
  // Far beyond any memory, and several such pieces still add up without overflow.
  constexpr auto most = static_cast<index_t>((std::size_t{1} << 56) / sizeof(T));
  if (elements < 0 || elements > most) detail::refuse_scratch_count(elements, sizeof(T));
  return {elements};
}

}  // namespace par
