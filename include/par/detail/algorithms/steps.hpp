// What the algorithms do on every device before that device's own code takes over.
#pragma once

#include <par/accumulate.hpp>
#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/algorithms/gpu.hpp>
#include <par/detail/algorithms/host.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/detail/reductions/run_reduction.hpp>

#include <cstddef>
#include <source_location>
#include <type_traits>
#include <utility>

namespace par::detail {

PAR_DETAIL_RULE(is_one_line, "par: sorts and scans take one axis; pass a.flat(), or a.row(y) for one row")
PAR_DETAIL_RULE(works_in_place, "par: sorts and scans work in place; pass a.clone() for a read-only array")

template <class T, int Rank>
constexpr auto require_writable_line() {
  return is_one_line<Rank == 1>() && works_in_place<!std::is_const_v<T>>();
}

template <class Axes>
struct map_body;

template <std::size_t... Axes>
struct map_body<std::index_sequence<Axes...>> {
  template <class Target, class Function, class... Sources>
  PAR_FN PAR_DETAIL_PASSES_ON void operator()(decltype(index_t{Axes})... at, const Target& to, const Function& function,
                                              const Sources&... from) const {
    const auto element = [&](const auto& source) -> decltype(auto) { return source(at...); };
    to(at...) = static_cast<typename Target::value_type>(function(element(from)...));
  }
};

/// Sums of half or bfloat16 are taken in floats, since their own soon stop growing.
template <class T, class Operation>
concept scans_as_float = real<T> && sizeof(T) < sizeof(float) && std::is_same_v<Operation, add>;

inline nothing as_float(nothing none) { return none; }
template <real T>
float as_float(T value) {
  return static_cast<float>(value);
}

struct same_value {
  template <class T>
  PAR_FN T operator()(T value) const {
    return value;
  }
};

inline namespace PAR_DETAIL_COMPILER {

/// Calls `change(floats)` with a copy of the values, which then get what it left there.
template <class T, int Rank, class Change>
void through_floats(const view<T, Rank>& values, const std::source_location& where, const Change& change) {
  const map_body<std::make_index_sequence<Rank>> convert;
  const view<float, Rank> floats = par::empty<float>(values.shape());
  par::for_each(values.shape(), convert, floats, same_value{}, values.read_only(), where);
  change(floats);
  par::for_each(values.shape(), convert, values, same_value{}, floats.read_only(), where);
}

/// The elements with no gaps between them: a copy, if the view has gaps.
template <class T, int Rank, bool Strided>
view<T> without_gaps(const array_base<T, Rank, Strided>& values, const std::source_location& where) {
  if constexpr (Strided) {
    if (!values.is_contiguous()) return values.clone(where).flat();
  }
  return values.flat();
}

/// Gives a view with gaps what was done to its copy.
template <class T, bool Strided>
void write_back(const view<T>& packed, const array_base<T, 1, Strided>& values, const std::source_location& where) {
  if constexpr (Strided) {
    if (!values.is_contiguous()) array_loops::copy<T, 1>(packed, values, where);
  }
}

/// Room for a sort to move items to. As an array it counts against the memory limit, and can make others leave.
template <class T>
view<T> spare_for(const view<T>& items, bool needed) {
  return par::empty<T>(needed ? items.size() : 0);
}
inline nothing spare_for(nothing /*items*/, bool /*needed*/) { return {}; }

template <class Key, class Values, class Less>
void sort_packed(const view<Key>& keys, const Values& values, const Less& less, const std::source_location& where) {
  if constexpr (check_operation<Less, Key>()) {
    constexpr bool radix = radix_sortable<Key, Less>;
    run_native(
        where, [](const auto&... all) { sort_on(all...); }, keys,
        spare_for(keys, radix || std::is_same_v<Values, nothing>), values, spare_for(values, radix), less);
  }
}

template <class T, int Rank, bool Strided, class Initial, class Operation>
void scan(const array_base<T, Rank, Strided>& values, const Initial& initial, const Operation& operation,
          const std::source_location& where) {
  require_writable_line<T, Rank>();
  if constexpr (scans_as_float<T, Operation>) {
    through_floats(view(values), where,
                   [&](const view<float>& floats) { scan(floats, as_float(initial), operation, where); });
  } else if constexpr (check_operation<Operation, T>()) {
    if (values.empty()) return;
    const view<T> packed = without_gaps(values, where);
    run_native(where, [](const auto&... all) { scan_on(all...); }, packed, initial, operation);
    write_back(packed, values, where);
  }
}

template <class T, int Rank, bool Strided, class Less>
void sort_keys(const array_base<T, Rank, Strided>& values, const Less& less, const std::source_location& where) {
  require_writable_line<T, Rank>();
  if (values.size() < 2) return;
  const view<T> packed = without_gaps(values, where);
  sort_packed(packed, nothing{}, less, where);
  write_back(packed, values, where);
}

template <class Keys, class Values, class Less>
void sort_pairs(const Keys& keys, const Values& values, const Less& less, const std::source_location& where) {
  require_writable_line<typename Keys::element_type, Keys::rank()>();
  require_writable_line<typename Values::element_type, Values::rank()>();
  if (keys.size() != values.size()) refuse_shapes("sort_by_key", erase_rank(keys.shape()), erase_rank(values.shape()));
  if (keys.size() < 2) return;
  if (views_overlap(reference_of(keys), layout_of(keys), reference_of(values), layout_of(values))) {
    refuse("the keys and values of sort_by_key overlap; clone() one of them, or use par::sort");
  }
  const auto packed_keys = without_gaps(keys, where);
  const auto packed_values = without_gaps(values, where);
  sort_packed(packed_keys, packed_values, less, where);
  write_back(packed_keys, keys, where);
  write_back(packed_values, values, where);
}

template <class First, class Other>
void require_same_shape(const First& first, const Other& other) {
  static_assert(Other::rank() == First::rank(), "par: the arrays of a map must have the same number of axes");
  if (other.shape() != first.shape()) refuse_shapes("map", erase_rank(first.shape()), erase_rank(other.shape()));
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
