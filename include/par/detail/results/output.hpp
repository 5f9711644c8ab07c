// Where a reduction that does not wait leaves its results.
#pragma once

#include <par/config.hpp>
#include <par/reduce.hpp>
#include <par/view.hpp>

#include <utility>

namespace par::detail {

/// What an output gets for the root of a tree.
struct store_value {
  static constexpr bool has_identity = true;
  template <class Element, class T>
  PAR_FN PAR_DETAIL_INLINE static Element as(const T& root) {
    return value_as<Element>(with_standard_nan(root));
  }
};

/// Unless it is `Checked` here, the host has made sure that every index fits the output.
template <bool Checked>
struct store_index {
  static constexpr bool has_identity = true;
  template <class Element, class T>
  PAR_FN PAR_DETAIL_INLINE static Element as(const indexed<T>& best) {
    if constexpr (Checked) return value_as<Element>(index_of_best(best));
    return static_cast<Element>(index_of_best(best));
  }
};

/// For lines and segments that are never empty.
struct store_without_identity : store_value {
  static constexpr bool has_identity = false;
};

/// The `Rest` of a reduction_closure. `Offsets` is a view, or nothing.
template <class Store, class Operation, class T, class Out, class Offsets = nothing>
struct with_output : closure<Operation> {
  using rules = std::conditional_t<Store::has_identity, tree_rules<Operation, T>, tree_rules<nothing, T>>;

  Out out;
  Offsets offsets;
  T identity;

  template <class Closure>
  PAR_FN PAR_DETAIL_PASSES_ON void store(const Closure& whole, index_t result, const T& root) const {
    if constexpr (Store::has_identity)
      put(result, whole.combine(identity, root));
    else
      put(result, root);
  }
  PAR_FN PAR_DETAIL_PASSES_ON void store_empty(index_t result) const { put(result, identity); }

 private:
  PAR_FN PAR_DETAIL_PASSES_ON void put([[maybe_unused]] index_t result, [[maybe_unused]] const T& value) const {
    if constexpr (!std::is_same_v<Out, nothing>) {
      element(result, std::make_index_sequence<Out::rank()>{}) = Store::template as<typename Out::value_type>(value);
    }
  }

  template <std::size_t... Axes>
  PAR_FN PAR_DETAIL_INLINE auto& element(index_t position, std::index_sequence<Axes...>) const {
    index_t index[sizeof...(Axes)];
    for (int axis = sizeof...(Axes) - 1; axis > 0; position /= out.extent(axis--))
      index[axis] = position % out.extent(axis);
    index[0] = position;
    return out(index[Axes]...);
  }
};

/// Throws unless `out` has the shape of the results. No axes stand for one result, which fits any single element.
void require_output_shape(const index_space& out, const index_space& results, const std::source_location& where);
/// Throws unless the output's elements, from `lowest` to `highest`, hold each of those indices, or -1 for none.
void require_output_holds(const range& indices, index_t lowest, index_t highest, const std::source_location& where);

}  // namespace par::detail
