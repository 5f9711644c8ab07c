// Sorts, scans, filters, groups and histograms of whole arrays and views, on the current device.
#pragma once

#include <par/detail/algorithms/bins.hpp>
#include <par/detail/algorithms/broadcast.hpp>
#include <par/detail/algorithms/keyed.hpp>
#include <par/detail/algorithms/restarting_scan.hpp>
#include <par/detail/algorithms/steps.hpp>
#include <par/detail/base/here.hpp>
#include <par/par.hpp>

#include <source_location>
#include <type_traits>

namespace par {

/// The items of group `g` are `items[k]` for `offsets[g] <= k < offsets[g + 1]`, rising.
struct groups {
  array<index_t> offsets, items;
};

template <class Key>
struct keyed_groups {
  array<Key> keys;
  array<index_t> offsets, items;
};

template <class Key, class Value>
struct keyed_values {
  array<Key> keys;
  array<Value> values;
};

inline namespace PAR_DETAIL_COMPILER {

// Vectors and spans go wherever arrays do, and hold the results when the call returns.

/// Stable, and in place. Without `less`, the two zeros tie and NaNs go last.
template <detail::handle_or_host_memory Values, class Less = detail::ascending>
void sort(Values&& values, const Less& less = {}, std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles([&](const auto& all) { detail::sort_keys(all, less, where); }, values);
}

/// Sorts the keys as sort does, and moves each value with its key.
template <detail::handle_or_host_memory Keys, detail::handle_or_host_memory Values, class Less = detail::ascending>
void sort_by_key(Keys&& keys, Values&& values, const Less& less = {}, std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles([&](const auto&... both) { detail::sort_pairs(both..., less, where); }, keys, values);
}

/// Each element becomes the sum of those up to and including it. Another operation must be associative.
template <detail::handle_or_host_memory Values, class Operation = detail::add>
  requires(!detail::restarting_space<Operation>)
void inclusive_scan(Values&& values, const Operation& operation = {}, std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles([&](const auto& all) { detail::scan(all, detail::nothing{}, operation, where); }, values);
}

/// Each element becomes the sum of `initial` and those before it.
template <detail::handle_or_host_memory Values, class Operation = detail::add>
void exclusive_scan(Values&& values, const detail::value_of<Values>& initial = {}, const Operation& operation = {},
                    std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles([&](const auto& all) { detail::scan(all, initial, operation, where); }, values);
}

/// These two start afresh on each line of `along(axis, values.shape())`, or on each of `segments(offsets)`.
template <detail::handle_or_host_memory Values, detail::restarting_space Space, class Operation = detail::add>
void inclusive_scan(Values&& values, const Space& space, const Operation& operation = {},
                    std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles(
      [&](const auto& all) { detail::restarting_scan(view(all), space, detail::nothing{}, operation, where); }, values);
}

template <detail::handle_or_host_memory Values, detail::restarting_space Space, class Operation = detail::add>
void exclusive_scan(Values&& values, const Space& space, const detail::value_of<Values>& initial = {},
                    const Operation& operation = {}, std::source_location where = PAR_DETAIL_HERE) {
  detail::with_handles([&](const auto& all) { detail::restarting_scan(view(all), space, initial, operation, where); },
                       values);
}

/// The indices of a count or a range for which `predicate(index, arguments...)` holds, in order.
template <detail::axis Space, class Predicate, PAR_DETAIL_ARGUMENT_TYPES>
[[nodiscard]] array<index_t> indices_where(Space space, const Predicate& predicate, PAR_DETAIL_ARGUMENTS) {
  return detail::enter(
      [](const auto& over, auto&... rest) { return detail::list_indices<detail::integer<Space>>(over, rest...); },
      space, predicate, PAR_DETAIL_GIVEN);
}

/// The indices that would sort the values. It is stable.
template <detail::handle_or_host_memory Values, class Less = detail::ascending>
[[nodiscard]] array<index_t> argsort(const Values& values, const Less& less = {},
                                     std::source_location where = PAR_DETAIL_HERE) {
  return detail::sort_with_origins(detail::as_line(values).clone(where), less, where);
}

/// The first of each run of equal elements.
template <detail::handle_or_host_memory Values>
[[nodiscard]] array<typename Values::value_type> unique(const Values& values,
                                                        std::source_location where = PAR_DETAIL_HERE) {
  const auto line = detail::as_line(values);
  return detail::key_of_each_run(line, detail::run_offsets(line, detail::equal_keys{}, where), where);
}

/// One key and one value for each run of equal keys. The operation must be associative.
template <detail::handle_or_host_memory Keys, detail::handle_or_host_memory Values, class Operation = detail::add>
[[nodiscard]] keyed_values<typename Keys::value_type, typename Values::value_type> reduce_by_key(
    const Keys& keys, const Values& values, const Operation& operation = {},
    std::source_location where = PAR_DETAIL_HERE) {
  using T = typename Values::value_type;
  const auto key_line = detail::as_line(keys);
  const auto value_line = detail::as_line(values);
  if (key_line.size() != value_line.size()) {
    detail::refuse_shapes("reduce_by_key", detail::erase_rank(key_line.shape()),
                          detail::erase_rank(value_line.shape()));
  }
  const array<index_t> offsets = detail::run_offsets(key_line, detail::equal_keys{}, where);
  const segments runs(offsets);
  const auto totals = par::empty<T>(runs.count);
  const detail::item_of_segment body;
  detail::reduce_into_handle<detail::keep_value<T>, detail::store_without_identity>(
      totals, detail::locate(runs, where), detail::zero_bits<T>(), operation, body, value_line);
  return {detail::key_of_each_run(key_line, offsets, where), totals};
}

/// The distinct keys, rising, and the indices that have each.
template <detail::handle_or_host_memory Keys>
[[nodiscard]] keyed_groups<typename Keys::value_type> group_by(const Keys& keys,
                                                               std::source_location where = PAR_DETAIL_HERE) {
  const auto sorted = detail::as_line(keys).clone(where);
  const array<index_t> items = detail::sort_with_origins(sorted, detail::ascending{}, where);
  const auto line = view(sorted).read_only();
  const array<index_t> offsets = detail::run_offsets(line, detail::tied_keys{}, where);
  return {detail::key_of_each_run(line, offsets, where), offsets, items};
}

/// For keys from 0 up to but without `count`. It has the empty groups too.
template <detail::handle_or_host_memory Keys, detail::integer Count>
[[nodiscard]] groups group_by(const Keys& keys, Count count, std::source_location where = PAR_DETAIL_HERE) {
  static_assert(detail::integer<typename Keys::value_type>, "par: group_by with a count takes integer keys");
  const auto line = detail::as_line(keys);
  const index_t size = detail::to_index(count);
  if (size < 0) detail::refuse("the count of group_by is negative");
  if (const auto wrong = par::find_first(line.size(), detail::outside_groups{}, line, size, where)) {
    detail::refuse_key(*wrong, static_cast<index_t>(line.get(*wrong)), size);
  }
  const auto sorted = line.clone(where);
  const groups made{par::empty<index_t>(size + 1), detail::sort_with_origins(sorted, detail::ascending{}, where)};
  par::for_each(size + 1, detail::start_of_group{}, view(made.offsets), view(sorted).read_only(), where);
  return made;
}

/// The elements for which `predicate(element)` holds, in row-major order.
template <detail::handle_or_host_memory Values, class Predicate>
[[nodiscard]] array<detail::value_of<Values>> copy_if(const Values& given, const Predicate& predicate,
                                                      std::source_location where = PAR_DETAIL_HERE) {
  using value_type = detail::value_of<Values>;
  detail::is_no_function<!detail::is_bare_function<Predicate>>();
  detail::operation_captures_fit<detail::owns_no_host_memory<Predicate>>();
  const auto values = detail::as_handle(given);
  auto room = par::empty<value_type>(values.size());
  if (values.empty()) return room;
  const array<index_t> count(1);
  detail::run_native(
      where, [](const auto&... all) { detail::select_on(all...); }, detail::without_gaps(values, where).read_only(),
      view(room), view(count), predicate);
  const index_t size = count.get(0);
  if (size == room.size()) return room;
  auto kept = par::empty<value_type>(size);
  if (size > 0) detail::copy_bytes(reference_of(room), reference_of(kept), detail::bytes_of(kept));
  return kept;
}

/// How many elements fall in each of `bins` equal bins from `low` to `high`. The last bin includes `high`.
template <detail::handle_or_host_memory Values, detail::integer Count>
[[nodiscard]] array<index_t> histogram(const Values& values, Count bins, detail::bin_bound low, detail::bin_bound high,
                                       std::source_location where = PAR_DETAIL_HERE) {
  static_assert(detail::number<detail::value_of<Values>>, "par: a histogram counts numbers; par::map can make them");
  const detail::even_bins edges = detail::bins_for<detail::value_of<Values>>(detail::to_index(bins), low, high);
  return detail::count_in_bins<detail::value_of<Values>>(
      detail::without_gaps(detail::as_handle(values), where).read_only(), edges, where);
}

/// A new array of `function(elements...)`, from arrays of one shape.
template <class T, class Function, detail::any_handle First, PAR_DETAIL_ARGUMENT_TYPES>
[[nodiscard]] array<T, First::rank()> map(const Function& function, const First& first, PAR_DETAIL_ARGUMENTS) {
  return detail::with_caller(
      [&](const std::source_location& where, const auto&... all) {
        (detail::require_same_shape(first, all), ...);
        auto results = par::empty<T>(first.shape());
        detail::map_to(where, results, function, all...);
        return results;
      },
      first, PAR_DETAIL_GIVEN);
}

/// `output = function(elements...)`. The inputs are arrays, views, vectors or single values, which broadcast to the
/// output's shape as NumPy's do. The output may be among them.
template <class Output, class Function, PAR_DETAIL_ARGUMENT_TYPES>
  requires detail::handle_or_host_memory<std::remove_reference_t<Output>>
void map_into(Output&& output, const Function& function, PAR_DETAIL_ARGUMENTS) {
  detail::with_caller([](const std::source_location& where,
                         auto&... all) { detail::with_joint_borrow([&] { detail::map_to(where, all...); }, all...); },
                      output, function, PAR_DETAIL_GIVEN);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
