// What the arguments of `accumulate(map)` and `insert_into(map)` have in common.
#pragma once

#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/detail/maps/table_growth.hpp>

#include <type_traits>

namespace par::detail {

template <class Form, class Value>
struct filling_argument {
  static constexpr bool wants_plain_kernel = true;
  using entry = typename raw_table<Form, Value>::entry;

  /// `Loops` is that of the file which makes the argument.
  template <class Loops>
  filling_argument(const table_storage<Form, Value>& table, Loops /*of_this_file*/)
      : words(unsized<record_unit>(reference_of(table.words))),
        records(unsized<record_unit>(reference_of(table.records))),
        start_growth([](const void* argument, const std::source_location& where) -> growth* {
          return new table_growth<Form, Value, filling_argument, Loops>(*static_cast<const filling_argument*>(argument),
                                                                        where);
        }) {
    if (mode.in_host_body || is_simulating())
      refuse("a loop inside a body cannot fill a map; pass the map to the outer loop");
    nodes = par::empty<record_unit>(first_trie_nodes * sizeof(trie_node<entry>) / sizeof(record_unit));
  }

  table_storage<Form, Value> storage() const { return {reference_of(words), reference_of(records)}; }

  stage_request with_growth(stage_request wanted) {
    wanted.start_growth = start_growth;
    wanted.argument = this;
    return wanted;
  }

  /// The simulator sees a value that lies in a slot as it does an array's element.
  PAR_FN PAR_DETAIL_INLINE Value& value_in(entry& at) const {
#if !PAR_DETAIL_DEVICE_PASS
    const auto offset = static_cast<std::size_t>(reinterpret_cast<std::uintptr_t>(&at) -
                                                 reinterpret_cast<std::uintptr_t>(filler.table.slots()));
    if (is_simulating() && offset / sizeof at < static_cast<std::size_t>(filler.table.shape.capacity))
      return unsized<Value>({reinterpret_cast<std::byte*>(&at.value), reference_of(words).owner})[0];
#endif
    return at.value;
  }

  view<record_unit> words, records, nodes;
  growth* (*start_growth)(const void* argument, const std::source_location& where);
  table_filler<Form, Value> filler;
  stage_memory memory;
};

/// Calls `insert()`. Between a team's inner loops only one member does, and all get its result.
template <class Insert>
PAR_FN PAR_DETAIL_INLINE bool insert_once(const Insert& insert) {
#if PAR_DETAIL_DEVICE_PASS
  return once_for_team<bool>(insert);
#else
  if (!is_simulating()) [[likely]]
    return insert();
  // The simulator shares what an atomic finds, so the first member leaves the result for a second atomic.
  static thread_local int result = 0;
  if (int unused = 0; !check_atomic(&result, sizeof result, &unused)) result = insert() ? 1 : 0;
  return par::atomic_load(result) != 0;
#endif
}

}  // namespace par::detail
