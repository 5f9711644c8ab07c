// The inputs of a map, stretched to the shape of its output as NumPy stretches them.
#pragma once

#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/algorithms/steps.hpp>
#include <par/streamed.hpp>

#include <algorithm>
#include <source_location>
#include <type_traits>

namespace par {
namespace detail {

/// An input that is the same at every index.
template <class T>
struct single_value {
  T value;
  template <class... Indices>
  PAR_FN PAR_DETAIL_INLINE const T& operator()(Indices... /*at*/) const {
    return value;
  }
};

/// Sets the extents and strides with which `input` covers `output`. Throws if it cannot.
void stretch(const layout& input, const layout& output, index_t* extents, index_t* strides);

template <class T, int Rank, int OutputRank>
view<const T, OutputRank> stretched(const view<const T, Rank>& input, const layout& output) {
  geometry<OutputRank, true> shape;
  stretch(layout_of(input), output, shape.extent.on, shape.strides.on);
  return {reference_of(input), shape};
}

/// Each index keeps to its row. A vector would go back afterwards, so it streams; an array does only if it must.
template <class Values>
inline constexpr promises mapping_of = self_managed<Values> ? keeping_to_rows : streaming;

inline namespace PAR_DETAIL_COMPILER {

template <class T, int Rank>
class broadcaster {
 public:
  broadcaster(const view<T, Rank>& output, const std::source_location& where) : output_(output), where_(where) {}

  /// `Given` is what the caller passed for it.
  template <class Given, class Input>
  auto source(const Input& input) {
    if constexpr (any_handle<Input>) {
      return with_promises(covering(view(input.read_only())), mapping_of<Given>);
    } else {
      return single_value<Input>{input};
    }
  }

  /// After the sources.
  template <class Given>
  auto target() const {
    promises made = mapping_of<Given>;
    made.overwrites = is_read_ ? 0 : 1;
    return with_promises(output_, made);
  }

 private:
  template <class U, int InputRank>
  view<const U, Rank> covering(const view<const U, InputRank>& input) {
    const layout wanted = layout_of(output_);
    auto whole = stretched<U, InputRank, Rank>(input, wanted);
    if (!views_overlap(reference_of(output_), wanted, reference_of(input), layout_of(input))) return whole;
    bool is_output = reference_of(whole).owner == reference_of(output_).owner &&
                     reference_of(whole).data == reference_of(output_).data && sizeof(U) == sizeof(T);
    for (int axis = 0; axis < Rank; ++axis)
      is_output &= output_.extent(axis) < 2 || whole.stride(axis) == output_.stride(axis);
    is_read_ |= is_output;
    // Otherwise an index could read what another has written.
    return is_output ? whole : stretched<U, InputRank, Rank>(input.clone(where_).read_only(), wanted);
  }

  view<T, Rank> output_;
  std::source_location where_;
  bool is_read_ = false;
};

template <class Input>
auto as_handle_or_value(Input& input) {
  if constexpr (handle_or_host_memory<Input>) {
    return detail::as_handle(std::as_const(input));
  } else {
    return input;
  }
}

template <class Output, class Function, class... Inputs>
void map_to(const std::source_location& where, Output& output, const Function& function, Inputs&... inputs) {
  detail::with_handles(
      [&](const auto& all) {
        using handle = std::remove_cvref_t<decltype(all)>;
        static_assert(!std::is_const_v<typename handle::element_type>,
                      "par: map_into needs an output that it can write");
        broadcaster<typename handle::element_type, handle::rank()> shapes(all, where);
        [&](const auto&... sources) {
          par::for_each(all.shape(), map_body<std::make_index_sequence<handle::rank()>>{},
                        shapes.template target<Output>(), function, sources..., where);
        }(shapes.template source<Inputs>(detail::as_handle_or_value(inputs))...);
      },
      output);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

template <class T>
inline constexpr bool pointer_free<detail::single_value<T>> = pointer_free<T>;

}  // namespace par
