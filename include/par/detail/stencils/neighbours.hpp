// Where a window gets its elements.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/handle.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/detail/stencils/edges.hpp>

#include <type_traits>
#include <utility>

namespace par::detail {

template <class T, int Rank>
struct border {
  edge_rule rule;
  per_axis<Rank> extent;
  const T* outside;
  /// On a host: how far each offset leads along each axis. Its compiler would work that out anew for every neighbour.
  const index_t* distances[Rank] = {};
};

/// The elements around one, where they lie: in its array, or in a copy of a part.
template <class T, int Rank>
struct neighbours {
  const T* centre;
  per_axis<Rank> stride, index;
  /// Null if every neighbour is where the strides say.
  const border<T, Rank>* edges = nullptr;

  PAR_FN PAR_DETAIL_INLINE T at(const per_axis<Rank>& offset) const {
    return at(offset, std::make_integer_sequence<int, Rank>{});
  }

 private:
  template <int... Axes>
  PAR_FN PAR_DETAIL_INLINE T at(const per_axis<Rank>& offset, std::integer_sequence<int, Axes...>) const {
    if (edges == nullptr) return centre[((offset.on[Axes] * stride.on[Axes]) + ...)];
    if (edges->rule == edge_rule::constant &&
        !(is_inside(index.on[Axes] + offset.on[Axes], edges->extent.on[Axes]) && ...))
      return *edges->outside;
    return centre[((distance(Axes, offset.on[Axes]) * stride.on[Axes]) + ...)];
  }

  PAR_FN PAR_DETAIL_INLINE index_t distance(int axis, index_t offset) const {
    if constexpr (!PAR_DETAIL_DEVICE_PASS) return edges->distances[axis][offset];
    return offset == 0 ? 0 : source_of(index.on[axis] + offset, edges->extent.on[axis], edges->rule) - index.on[axis];
  }
};

template <int Rank, int Radius>
inline constexpr index_t cells_in_window = (2 * Radius + 1) * cells_in_window<Rank - 1, Radius>;
template <int Radius>
inline constexpr index_t cells_in_window<0, Radius> = 1;

/// A small window holds its elements. Reading one then cannot fault, so a CPU's compiler can vectorise
/// `a && w(0, 0)`. It drops the loads of those that the body leaves alone.
template <class T, int Rank, int Radius>
class copied_neighbours {
  static constexpr int side = 2 * Radius + 1, count = cells_in_window<Rank, Radius>;

 public:
  PAR_FN PAR_DETAIL_INLINE explicit copied_neighbours(const neighbours<T, Rank>& around)
      : copied_neighbours(around, std::make_integer_sequence<int, count>{}) {}

  PAR_FN PAR_DETAIL_INLINE T at(const per_axis<Rank>& offset) const {
    index_t place = offset.on[0];
    if constexpr (Rank > 1) place = place * side + offset.on[1];
    if constexpr (Rank > 2) place = place * side + offset.on[2];
    return cells_[place + count / 2];
  }

 private:
  template <int... Places>
  PAR_FN PAR_DETAIL_INLINE copied_neighbours(const neighbours<T, Rank>& around, std::integer_sequence<int, Places...>)
      : cells_{around.at(offset_at(Places))...} {}

  PAR_FN PAR_DETAIL_INLINE static per_axis<Rank> offset_at(int place) {
    if constexpr (Rank == 1) return {{place - Radius}};
    if constexpr (Rank == 2) return {{place / side - Radius, place % side - Radius}};
    if constexpr (Rank == 3)
      return {{place / side / side - Radius, place / side % side - Radius, place % side - Radius}};
  }

  T cells_[count];
};

template <class T, int Rank, int Radius>
using window_cells = std::conditional_t<cells_in_window<Rank, Radius> <= 27 && sizeof(T) <= 16,
                                        copied_neighbours<T, Rank, Radius>, neighbours<T, Rank>>;

[[noreturn]] void refuse_offset(int axis, index_t offset, int radius);

}  // namespace par::detail
