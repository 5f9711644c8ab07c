// Working memory for one index or one team: what a local std::vector was.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/scratch_stage.hpp>

namespace par {

struct uninitialized_t {
  explicit uninitialized_t() = default;
};
inline constexpr uninitialized_t uninitialized;

/// An argument of a loop or a reduction. It arrives as a `view<T>` of `count` elements without values.
template <element T, detail::integer Count>
[[nodiscard]] detail::scratch_argument<T, false> scratch(Count count, uninitialized_t /*tag*/) {
  const index_t elements = detail::to_index(count);
  // The limit is far beyond any memory, and low enough that the sizes of several arguments add up without overflow.
  constexpr auto most = static_cast<index_t>((std::size_t{1} << 56) / sizeof(T));
  if (elements < 0 || elements > most) detail::refuse_scratch_count(elements, sizeof(T));
  return detail::scratch_argument<T, false>(elements);
}

/// The same, and for each index they start as `T{}`, as those of a local vector do.
template <element T, detail::integer Count>
[[nodiscard]] detail::scratch_argument<T, true> scratch(Count count) {
  return detail::scratch_argument<T, true>(par::scratch<T>(count, uninitialized).size());
}

}  // namespace par
