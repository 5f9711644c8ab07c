// What lies beyond an array's border.
#pragma once

#include <par/config.hpp>

#include <cstdint>
#include <type_traits>

namespace par::detail {

enum class edge_rule : std::uint8_t { keep, clamp, wrap, mirror, constant };

template <class Index>
PAR_FN PAR_DETAIL_INLINE bool is_inside(Index at, Index extent) {
  return static_cast<std::make_unsigned_t<Index>>(at) < static_cast<std::make_unsigned_t<Index>>(extent);
}

/// Whether a window there would cross the border.
template <class Index>
PAR_FN PAR_DETAIL_INLINE bool is_near_border(Index at, Index extent, int radius) {
  return at < radius || at >= extent - radius;
}

/// The index whose element is seen at `at`. For `keep` and `constant` it is merely one that exists.
template <class Index>
PAR_FN PAR_DETAIL_INLINE Index source_of(Index at, Index extent, edge_rule rule) {
  // It goes round again only if the array is narrower than the reach.
  while (!is_inside(at, extent)) {
    if (rule == edge_rule::wrap) {
      at += at < 0 ? extent : -extent;
    } else if (rule == edge_rule::mirror && extent > 1) {
      at = at < 0 ? -at : 2 * (extent - 1) - at;
    } else {
      at = at < 0 ? 0 : extent - 1;
    }
  }
  return at;
}

}  // namespace par::detail
