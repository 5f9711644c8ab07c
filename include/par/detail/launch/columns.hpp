// A view as par runs it: axes of counters and arrays. The view itself never reaches a body or a device.
#pragma once

#include <par/array.hpp>
#include <par/borrow.hpp>
#include <par/config.hpp>
#include <par/detail/launch/front_door.hpp>
#include <par/element.hpp>
#include <par/space.hpp>
#include <par/view.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace par {
namespace detail {

template <class T>
struct counter {
  index_t first, step;

  PAR_FN PAR_DETAIL_INLINE T operator[](index_t position) const {
    return static_cast<T>(static_cast<std::uint64_t>(first) +
                          static_cast<std::uint64_t>(position) * static_cast<std::uint64_t>(step));
  }
};

template <class T>
inline constexpr bool is_counter = false;
template <class T>
inline constexpr bool is_counter<counter<T>> = true;

/// A vector's or a span's elements, which go back to it when the call returns.
template <class T>
struct borrowed_column : view<T> {};

/// The length of a view with no end.
inline constexpr index_t endless = INT64_MAX;

/// One axis. Each column gives the body one parameter.
template <class... Columns>
struct lowered_axis {
  static constexpr std::size_t width = sizeof...(Columns);
  index_t size;
  std::tuple<Columns...> columns;
};

template <class... Columns>
lowered_axis<Columns...> axis_of(index_t size, std::tuple<Columns...> columns) {
  return {size, std::move(columns)};
}

template <class T>
counter<T> every(index_t step, const counter<T>& column) {
  return {column.first, static_cast<index_t>(static_cast<std::uint64_t>(column.step) * step)};
}

template <class T>
borrowed_column<T> every(index_t step, const borrowed_column<T>& column) {
  return {column.slice(0, column.size(), step)};
}

template <any_handle Column>
auto every(index_t step, const Column& column) {
  return column.slice(0, column.size(), step);
}

template <class... Columns>
auto strided_axis(const lowered_axis<Columns...>& whole, index_t step) {
  if (step <= 0) refuse("the step of a stride view must be 1 or more; par::range can count down");
  const index_t size = whole.size == endless || whole.size == 0 ? whole.size : (whole.size - 1) / step + 1;
  return axis_of(size,
                 std::apply([&](const auto&... each) { return std::tuple(every(step, each)...); }, whole.columns));
}

/// As long as the shortest.
template <class... Axes>
auto zipped_axis(const Axes&... axes) {
  index_t size = endless;
  ((size = axes.size < size ? axes.size : size), ...);
  return axis_of(size, std::tuple_cat(axes.columns...));
}

PAR_DETAIL_RULE(view_is_known,
                "par: this view cannot run on a device. Spaces are made of iota, stride, zip, enumerate and "
                "cartesian_product over integers, par arrays and vectors; do a filter or a transform in the body")

/// Its `of(view)` gives a tuple of axes.
template <class View>
struct view_rule {
  using refusal = decltype(view_is_known<sizeof(View) == 0>());
};

template <class View>
auto axes_of(View& view) {
  return view_rule<std::remove_const_t<View>>::of(view);
}

template <class View>
auto only_axis_of(View& view) {
  auto axes = axes_of(view);
  static_assert(std::tuple_size_v<decltype(axes)> == 1,
                "par: a cartesian_product cannot be inside a zip or a stride; make it the outermost view");
  return std::get<0>(std::move(axes));
}

template <any_handle Array>
struct view_rule<Array> {
  static auto of(const Array& values) {
    static_assert(Array::rank() == 1, "par: an array in a view has one axis; write a.flat(), or loop over a.shape()");
    return std::tuple(axis_of(values.size(), std::tuple<Array>(values)));
  }
};

template <any_vector Vector>
struct view_rule<Vector> {
  static auto of(auto& values) {
    const auto all = detail::as_handle(values);
    return axes_of(all);
  }
};

template <lent Memory>
struct view_rule<Memory> {
  static auto of(auto& values) {
    const borrowed_column<typename span_for<decltype(values)>::element_type> borrowed{par::borrow(values)};
    return axes_of(borrowed);
  }
};

template <std::integral T>
auto counting_axes(T first, index_t size) {
  return std::tuple(axis_of(size, std::tuple(counter<T>{to_index(first), 1})));
}

PAR_DETAIL_RULE(body_takes_parts,
                "par: the body must take each part of the view's tuple as a parameter of its own, then "
                "the arguments")

/// Calls a body with each column's item. `AxisOf` has the axis of each column.
template <class Axes, class AxisOf, class Columns>
struct spread_columns;

template <std::size_t... Axes, std::size_t... AxisOf, class... Columns>
struct spread_columns<std::index_sequence<Axes...>, std::index_sequence<AxisOf...>, std::tuple<Columns...>> {
  template <class Body, class... Arguments>
  PAR_FN PAR_DETAIL_PASSES_ON auto operator()([[maybe_unused]] decltype(index_t{Axes})... at,
                                              [[maybe_unused]] const Body& body,
                                              [[maybe_unused]] const Columns&... columns,
                                              [[maybe_unused]] Arguments&... arguments) const {
    // Only the device pass can see into a __device__ lambda.
    if constexpr (PAR_DETAIL_DEVICE_PASS || !is_device_lambda<Body>) {
      const index_t position[] = {at...};
      if constexpr (body_takes_parts<takes<const Body, decltype(columns[0])..., Arguments&...>()>())
        return body(columns[position[AxisOf]]..., arguments...);
    }
  }
};

inline namespace PAR_DETAIL_COMPILER {

template <class Axes>
struct lowered_space;

template <class... Axes>
struct lowered_space<std::tuple<Axes...>> {
  static constexpr int rank = sizeof...(Axes);
  static_assert(rank <= max_rank, "par: a space has 1 to 4 axes");

  template <class Launch, class Body, class... Arguments>
  static void run(const Axes&... axes, const std::source_location& where, const Launch& launch, const Body& body,
                  Arguments&... arguments) {
    if (((axes.size == endless) || ...))
      refuse("this view has no end; give iota a last value, or zip it with an array");
    if constexpr (((Axes::width == 1 && is_counter<std::tuple_element_t<0, decltype(axes.columns)>>) && ...)) {
      const space<rank> over(ndrange<rank>(range_of(std::get<0>(axes.columns), axes.size)...), where);
      lowering<space<rank>>::run(over, launch, body, arguments...);
    } else {
      const space<rank> over(ndrange<rank>(axes.size...), where);
      const auto columns = std::tuple_cat(axes.columns...);
      using spread = spread_columns<std::make_index_sequence<rank>, decltype(axis_numbers(column_numbers{})),
                                    std::remove_const_t<decltype(columns)>>;
      std::apply(
          [&](const auto&... each) { lowering<space<rank>>::run(over, launch, spread{}, body, each..., arguments...); },
          columns);
      std::apply([](const auto&... each) { (return_to_owner(each), ...); }, columns);
    }
  }

 private:
  using column_numbers = std::make_index_sequence<(Axes::width + ...)>;

  static constexpr std::size_t axis_number(std::size_t column) {
    constexpr std::array widths{Axes::width...};
    std::size_t axis = 0;
    while (column >= widths[axis]) column -= widths[axis++];
    return axis;
  }
  template <std::size_t... Columns>
  static auto axis_numbers(std::index_sequence<Columns...>) {
    return std::index_sequence<axis_number(Columns)...>{};
  }

  template <class T>
  static range range_of(const counter<T>& column, index_t size) {
    if (size == 0) return {};
    return {column.first, to_index(column[size - 1]) + 1, size == 1 ? 1 : column.step};
  }

  template <class T>
  static void return_to_owner(const borrowed_column<T>& column) {
    if constexpr (!std::is_const_v<T>) column.flush();
  }
  static void return_to_owner(const auto& /*column*/) {}
};

template <class View>
  requires requires(View& values) { values.begin(); }
struct lowering<located<View>> {
  using lowered = lowered_space<decltype(axes_of(std::declval<View&>()))>;
  static constexpr int rank = lowered::rank;

  template <class... Rest>
  static void run(const located<View>& over, Rest&&... rest) {
    std::apply([&](const auto&... axes) { lowered::run(axes..., over.where, rest...); }, axes_of(over.space));
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

template <class T>
inline constexpr bool pointer_free<detail::counter<T>> = true;

}  // namespace par
