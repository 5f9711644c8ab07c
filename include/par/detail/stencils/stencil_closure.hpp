// A stencil's body with its arrays, and how every device runs it for one element.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/detail/stencils/stencil_loop.hpp>
#include <par/view.hpp>
#include <par/window.hpp>

#include <type_traits>

namespace par::detail {

PAR_DETAIL_RULE(stencil_has_result, "par: a stencil's body must return the element's new value")
PAR_DETAIL_RULE(stencil_result_converts,
                "par: what a stencil's body returns must convert to the elements of the target")

template <int Rank, class Index>
PAR_FN PAR_DETAIL_INLINE per_axis<Rank> own_axes(Index plane, Index row, Index column) {
  if constexpr (Rank == 1) return {{column}};
  if constexpr (Rank == 2) return {{plane, column}};
  if constexpr (Rank == 3) return {{plane, row, column}};
}

template <int Rank, class Index>
PAR_FN PAR_DETAIL_INLINE per_axis<Rank> own_axes(const Index* grid) {
  return own_axes<Rank>(grid[0], grid[1], grid[2]);
}

template <class Index>
PAR_FN PAR_DETAIL_INLINE index_t offset_in(const index_t* stride, Index plane, Index row, Index column) {
  return plane * stride[0] + row * stride[1] + column * stride[2];
}

/// As static_cast does, but for filling a struct's first member and zeroing the rest.
template <class From, class To>
concept casts_to = std::is_convertible_v<From, To> || (std::is_constructible_v<To, From> && !std::is_aggregate_v<To>);

/// The largest difference that it has seen. As integers, the bits of sizes are in order, and a NaN's are the highest.
template <class T>
class change_meter {
  using size_type = std::conditional_t<std::is_same_v<T, double>, double, float>;
  using bits = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

 public:
  PAR_FN PAR_DETAIL_INLINE void note([[maybe_unused]] const T& before, [[maybe_unused]] const T& after) {
    bits size = 0;
    if constexpr (real<T>) {
      // An infinity that stays has not changed.
      const auto a = static_cast<size_type>(before), b = static_cast<size_type>(after);
      size = same_bits<bits>(a - b) & (a == b ? 0 : ~bits{0} >> 1);
    } else if constexpr (number<T>) {
      const auto a = static_cast<bits>(+before), b = static_cast<bits>(+after);
      size = before < after ? b - a : a - b;
    }
    most_ = size > most_ ? size : most_;
  }

  /// The bits of a double.
  PAR_FN PAR_DETAIL_INLINE unsigned long long result() const {
    if constexpr (real<T>) return same_bits<unsigned long long>(static_cast<double>(same_bits<size_type>(most_)));
    return same_bits<unsigned long long>(static_cast<double>(most_));
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void publish(unsigned long long* change) const {
    if (number<T> && change != nullptr && result() > *static_cast<volatile unsigned long long*>(change)) {
      atomicMax(change, result());
    }
  }
#endif

 private:
  bits most_ = 0;
};

/// `From` is const unless the steps go back and forth.
template <class From, class To, int Rank, int Radius, class Body>
struct stencil_closure : closure<Body> {
  using from_type = std::remove_const_t<From>;
  using to_type = To;
  using window_type = window<from_type, Rank, Radius>;
  static constexpr int rank = Rank, radius = Radius;
  static constexpr bool repeats = !std::is_const_v<From>;
  static constexpr bool can_keep = casts_to<const from_type&, To>;

  view<From, Rank> from;
  view<To, Rank> to;
  view<unsigned long long> change;
  from_type outside;
  edge_rule rule;

  PAR_FN static constexpr int reach(int grid) { return reach_along(Rank, Radius, grid); }

  PAR_FN PAR_DETAIL_PASSES_ON static To apply(const Body& body, const neighbours<from_type, Rank>& cells) {
    const window_type around(cells);
    using result = decltype(body(around));
    stencil_has_result<!std::is_void_v<result>>();
    stencil_result_converts<(std::is_void_v<result> || casts_to<result, To>)>();
    if constexpr (casts_to<result, To>) return static_cast<To>(body(around));
  }

  PAR_FN PAR_DETAIL_INLINE static To kept([[maybe_unused]] const from_type& value) {
    if constexpr (can_keep) {
      return static_cast<To>(value);
    } else {
      return zero_bits<To>();
    }
  }

  PAR_FN PAR_DETAIL_INLINE static bool is_near_a_border(const stencil_pass& pass, const index_t* at) {
    return is_near_border(at[0], pass.extent[0], reach(0)) || is_near_border(at[1], pass.extent[1], reach(1)) ||
           is_near_border(at[2], pass.extent[2], reach(2));
  }

  /// One element, anywhere in the grid. A host looks after every offset, and so can name one that is too far.
  PAR_FN PAR_DETAIL_PASSES_ON To value_at(const stencil_pass& pass, const index_t* at) const {
    const from_type* const centre =
        reinterpret_cast<const from_type*>(pass.from) + offset_in(pass.from_stride, at[0], at[1], at[2]);
    const bool is_near = is_near_a_border(pass, at);
    if (pass.steps == 0 || (is_near && pass.rule == edge_rule::keep)) return kept(*centre);
    const per_axis<Rank> stride = own_axes<Rank>(pass.from_stride), index = own_axes<Rank>(at);
    if (PAR_DETAIL_DEVICE_PASS && !is_near) return apply(this->body, {centre, stride, index});
    border<from_type, Rank> edges{pass.rule, own_axes<Rank>(pass.extent), &outside};
#if !PAR_DETAIL_DEVICE_PASS
    index_t distances[Rank][2 * Radius + 1];
    for (int axis = 0; axis < Rank; ++axis) {
      edges.distances[axis] = distances[axis] + Radius;
      for (int offset = -Radius; offset <= Radius; ++offset) {
        distances[axis][Radius + offset] =
            source_of(index.on[axis] + offset, edges.extent.on[axis], pass.rule) - index.on[axis];
      }
    }
#endif
    return apply(this->body, {centre, stride, index, &edges});
  }
};

template <class From, class To, int Rank, int Radius, class Body, class Leading>
struct parameters_of<stencil_closure<From, To, Rank, Radius, Body>, Leading> : parameters_of<closure<Body>, Leading> {};

}  // namespace par::detail
