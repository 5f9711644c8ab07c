// What a stencil's body sees.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/stencils/neighbours.hpp>
#include <par/space.hpp>

namespace par {

/// One element of an array, and its neighbours up to `Radius` away along each axis.
template <class T, int Rank, int Radius>
class window {
 public:
  using value_type = T;

  PAR_FN PAR_DETAIL_INLINE explicit window(const detail::neighbours<T, Rank>& around)
      : cells_(around), index_(around.index) {}

  PAR_FN static constexpr int rank() { return Rank; }
  PAR_FN static constexpr int radius() { return Radius; }

  /// The element at those offsets from the centre.
  template <detail::integer... Offsets>
  PAR_FN PAR_DETAIL_INLINE T operator()(Offsets... offsets) const {
    static_assert(sizeof...(Offsets) == Rank, "par: give one offset for each of the array's axes, as in w(dy, dx)");
    int axis = 0;
    (check_reach(axis++, static_cast<index_t>(offsets)), ...);
    return cells_.at({{static_cast<index_t>(offsets)...}});
  }

  /// Where the centre is in its array.
  PAR_FN PAR_DETAIL_INLINE index_t index(int axis) const {
    PAR_DETAIL_REQUIRE(axis >= 0 && axis < Rank, detail::refuse_axis(axis, Rank));
    return index_.on[axis];
  }

 private:
  PAR_FN PAR_DETAIL_INLINE static void check_reach([[maybe_unused]] int axis, [[maybe_unused]] index_t offset) {
    PAR_DETAIL_REQUIRE(offset >= -Radius && offset <= Radius, detail::refuse_offset(axis, offset, Radius));
    if constexpr (PAR_DETAIL_DEVICE_PASS && detail::checks_bounds) {
      PAR_ASSERT(offset >= -Radius && offset <= Radius, "an offset is beyond the stencil's radius");
    }
  }

  detail::window_cells<T, Rank, Radius> cells_;
  detail::per_axis<Rank> index_;
};

}  // namespace par
