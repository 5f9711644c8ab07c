// Working memory for one index or one team: what a local std::vector was.
#pragma once

#include <par/config.hpp>
#include <par/detail/teams/team_closure.hpp>
#include <par/for_each.hpp>

namespace par {
namespace detail {

template <class T, bool Cleared>
struct scratch_request {
  index_t count;
};

template <class T, bool Cleared>
struct passing<scratch_request<T, Cleared>> {
  using type = scratch_view<T, Cleared>;
  static constexpr bool borrows = false;
  static loan lend(const scratch_request<T, Cleared>& /*wanted*/) { return {}; }
  static type pass(const scratch_request<T, Cleared>& wanted, const loan& /*none*/) {
    return {view<T>(reference{}, {{{wanted.count}}, {{1}}})};
  }
};

template <class T, bool Cleared>
struct passing<const scratch_request<T, Cleared>> : passing<scratch_request<T, Cleared>> {};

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

struct uninitialized_t {
  explicit uninitialized_t() = default;
};
inline constexpr uninitialized_t uninitialized;

/// An argument of for_each. It arrives as a `view<T>` of `count` elements without values.
template <element T, detail::integer Count>
[[nodiscard]] detail::scratch_request<T, false> scratch(Count count, uninitialized_t /*tag*/) {
  const index_t elements = detail::to_index(count);
  // Far beyond any memory, and several such pieces still add up without overflow.
  constexpr auto most = static_cast<index_t>((std::size_t{1} << 56) / sizeof(T));
  if (elements < 0 || elements > most) detail::refuse_scratch_count(elements, sizeof(T));
  return {elements};
}

/// The same, and for each index they start as `T{}`, as those of a local vector do.
template <element T, detail::integer Count>
[[nodiscard]] detail::scratch_request<T, true> scratch(Count count) {
  return {par::scratch<T>(count, uninitialized).count};
}

}  // namespace par
