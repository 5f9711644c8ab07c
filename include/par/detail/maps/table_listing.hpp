// The loops that put a map's keys or values into an array, in the order of its entries.
#pragma once

#include <par/config.hpp>
#include <par/detail/maps/table_storage.hpp>

#include <utility>

namespace par::detail {

/// One index takes this many entries.
inline constexpr index_t listed_run = 128;

/// Calls `Visit{...}(table, entry's number, totals so far)`, which returns how much that entry adds, for a run's live
/// entries.
template <class Storage, class Visit>
struct list_run {
  static constexpr bool wants_plain_kernel = true;
  Storage storage;
  /// Each run starts from its element, and leaves its total there.
  array<index_t> totals;
  Visit visit;

  PAR_FN void operator()(index_t run) const {
    const auto table = storage.for_reading();
    const index_t all = table.leading_entries + table.shape.capacity,
                  end = (run + 1) * listed_run < all ? (run + 1) * listed_run : all;
    index_t total = totals[run];
    for (index_t number = run * listed_run; number < end; ++number) {
      if (table.is_live(table.entries()[number].word)) total += visit(table, number, total);
    }
    totals[run] = total;
  }
};

struct count_entry {
  PAR_FN index_t operator()(const auto& /*table*/, index_t /*number*/, index_t /*place*/) const { return 1; }
};

template <class T, bool IsKey>
struct copy_entry {
  array<T> out;
  PAR_FN index_t operator()(const auto& table, index_t number, index_t place) const {
    if constexpr (IsKey) ::new (static_cast<void*>(&out[place])) T(table.key_at(number));
    if constexpr (!IsKey) ::new (static_cast<void*>(&out[place])) T(table.entries()[number].value);
    return 1;
  }
};

/// With an empty `text`, it only counts the bytes.
struct copy_key_text {
  array<char> text;
  PAR_FN index_t operator()(const auto& table, index_t number, index_t place) const {
    const std::string_view key = table.key_at(number);
    for (std::size_t k = 0; k < key.size() && !text.empty(); ++k) text[place + static_cast<index_t>(k)] = key[k];
    return static_cast<index_t>(key.size());
  }
};

struct copy_key_length {
  view<index_t> lengths;
  PAR_FN index_t operator()(const auto& table, index_t number, index_t place) const {
    return lengths[place] = static_cast<index_t>(table.key_at(number).size()), 1;
  }
};

/// Makes each element the sum of those before it, and returns the sum of all.
inline index_t add_up_on_host(const array<index_t>& counts) {
  index_t total = 0;
  for (index_t& each : counts) total += std::exchange(each, total);
  return total;
}

/// Runs `measure` over the entries, and then what `make(total)` gives, which is told each entry's place.
template <class Loops, class Storage, class Measure, class Make>
auto list_entries_of(const Storage& storage, const Measure& measure, const Make& make,
                     const std::source_location& where) {
  const index_t capacity = storage.header().shape.capacity;
  const array<index_t> totals(capacity > 0 ? (Storage::table::leading_entries + capacity - 1) / listed_run + 1 : 0);
  Loops::run(totals.size(), list_run<Storage, Measure>{storage, totals, measure}, where);
  auto visit = make(add_up_on_host(totals));
  Loops::run(totals.size(), list_run<Storage, decltype(visit)>{storage, totals, visit}, where);
  return visit;
}

}  // namespace par::detail
