// The rules that lower range-v3's views.
#pragma once

// nvcc rewrites a using-declaration in this header with libstdc++'s name for its template parameter, and then
// cannot compile it. Giving the parameter that name makes the rewritten line right.
#if defined(__NVCC__) && defined(__CUDACC__)
#include <range/v3/functional/concepts.hpp>
#include <range/v3/functional/invoke.hpp>
#include <range/v3/functional/reference_wrapper.hpp>
#include <range/v3/utility/get.hpp>
#include <range/v3/utility/in_place.hpp>
#pragma push_macro("T")
#undef T
#define T _Tp
#include <range/v3/utility/semiregular_box.hpp>
#pragma pop_macro("T")
#endif

#include <par/detail/launch/columns.hpp>

#include <range/v3/view/cartesian_product.hpp>
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/ref.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/zip.hpp>

#include <concepts>
#include <tuple>

// nvcc 12 gives the wrong type to the expression by which a zip works out its length, so no zip compiles without this.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13 && defined(META_CONCEPT)
namespace par::detail {

constexpr ::ranges::cardinality zipped_cardinality(::ranges::cardinality one, ::ranges::cardinality other) {
  if (one == ::ranges::infinite) return other;
  if (other == ::ranges::infinite) return one;
  if (one == ::ranges::finite || other == ::ranges::finite) return ::ranges::finite;
  if (one < other) return one;
  return other;
}

}  // namespace par::detail

template <class First, class... Rest, class State>
struct meta::detail::fold_<meta::list<First, Rest...>, State, meta::quote<ranges::detail::zip_cardinality>>
    : fold_<meta::list<Rest...>,
            std::integral_constant<ranges::cardinality, par::detail::zipped_cardinality(State::value, First::value)>,
            meta::quote<ranges::detail::zip_cardinality>> {};
#endif

namespace par::detail {
struct view_parts_key;
}

namespace ranges {

// A window is a handle, so a view may hold one by value: zip(a.slice(0, 4), b).
template <class T, int Rank>
inline constexpr bool enable_view<par::view<T, Rank>> = true;

// These views show their parts only through iterators, and taking one would move every array to the host.
// They all trust range_access, and so its nested classes.
template <>
struct range_access::mixin_base_<par::detail::view_parts_key> {
  struct type {
    template <class Function, class... Views>
    static const auto& zipped(const iter_zip_with_view<Function, Views...>& view) {
      return view.rngs_;
    }
    template <class... Views>
    static const auto& factors(const cartesian_product_view<Views...>& view) {
      return view.views_;
    }
    template <class View>
    static auto step(const stride_view<View>& view) {
      return view.stride_;
    }
  };
};

}  // namespace ranges

namespace par::detail {

using view_parts = ::ranges::range_access::mixin_base_t<view_parts_key>;

template <class Range>
struct view_rule<::ranges::ref_view<Range>> {
  static auto of(const ::ranges::ref_view<Range>& view) { return axes_of(view.base()); }
};

template <std::integral From, class To>
struct view_rule<::ranges::iota_view<From, To>> {
  static auto of(const ::ranges::iota_view<From, To>& view) {
    if constexpr (std::integral<To>) {
      return counting_axes(*view.begin(), range(*view.begin(), *view.end()).size());
    } else {
      return counting_axes(*view.begin(), endless);
    }
  }
};

template <std::integral T>
struct view_rule<::ranges::closed_iota_view<T, T>> {
  static auto of(const ::ranges::closed_iota_view<T, T>& view) {
    return counting_axes(*view.begin(), static_cast<index_t>(view.end() - view.begin()));
  }
};

// The first half of enumerate.
template <class Size, class Difference>
struct view_rule<::ranges::detail::index_view<Size, Difference>> {
  static auto of(const auto& /*view*/) { return counting_axes(index_t{0}, endless); }
};

template <class View>
struct view_rule<::ranges::stride_view<View>> {
  static auto of(const ::ranges::stride_view<View>& view) {
    return std::tuple(strided_axis(only_axis_of(view.base()), static_cast<index_t>(view_parts::step(view))));
  }
};

template <class... Views>
struct view_rule<::ranges::zip_view<Views...>> {
  static auto of(const ::ranges::zip_view<Views...>& view) {
    return std::tuple(
        std::apply([](const auto&... parts) { return zipped_axis(only_axis_of(parts)...); }, view_parts::zipped(view)));
  }
};

template <class... Views>
struct view_rule<::ranges::cartesian_product_view<Views...>> {
  static auto of(const ::ranges::cartesian_product_view<Views...>& view) {
    return std::apply([](const auto&... parts) { return std::tuple_cat(axes_of(parts)...); },
                      view_parts::factors(view));
  }
};

}  // namespace par::detail
