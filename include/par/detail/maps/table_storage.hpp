// The arrays behind a map, and the loops that rebuild and list it. A map that grows trades the memory of those arrays
// for larger memory, so every copy of its handles follows.
#pragma once

#include <par/array.hpp>
#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/maps/raw_table.hpp>
#include <par/for_each.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <source_location>
#include <type_traits>

namespace par::detail {

/// Another value at each call.
std::uint64_t next_table_salt();

inline namespace PAR_DETAIL_COMPILER {

struct table_loops {
  template <class Body>
  static void run(index_t count, const Body& body, const std::source_location& where) {
    par::for_each(count, body, where);
  }
};

}  // namespace PAR_DETAIL_COMPILER

/// A handle's extent says nothing, since its memory changes size.
template <class Unit>
view<Unit> unsized(reference to) {
  return {to, {{{to.owner != nullptr ? 1 : 0}}, {{1}}}};
}

template <class Entry>
struct clear_entries {
  static constexpr bool wants_plain_kernel = true;
  view<record_unit> table;

  PAR_FN void operator()(index_t number) const {
    ::new (static_cast<void*>(reinterpret_cast<Entry*>(table.data() + sizeof(table_header) / sizeof(record_unit)) +
                              number)) Entry();
  }
};

/// Puts entries that lie `stride` bytes apart into a table that lacks their keys.
template <class Table>
struct place_entries {
  static constexpr bool wants_plain_kernel = true;
  view<const record_unit> from, records;
  view<record_unit> to;
  table_shape shape;
  std::size_t first_byte, stride;

  PAR_FN void operator()(index_t number) const {
    const auto& moved = *reinterpret_cast<const typename Table::entry*>(reinterpret_cast<const char*>(from.data()) +
                                                                        first_byte + number * stride);
    if (Table::is_live(moved.word)) Table(to.data(), shape, records.data()).place(moved);
  }
};

template <class Form, class Value>
class table_storage {
 public:
  using table = raw_table<Form, Value>;
  using entry = typename table::entry;

  table_storage() : words(par::array<record_unit>(sizeof(table_header) / sizeof(record_unit))) {
    set_name(reference_of(words), "hash table");
    if constexpr (Form::has_records) records = par::empty<record_unit>(1);
  }

  table_storage(reference words, reference records)
      : words(unsized<const record_unit>(words)), records(unsized<const record_unit>(records)) {}

  /// A table is made half full, and grows once it is five eighths full.
  static index_t capacity_for(index_t keys) { return (std::max)(2 * keys, index_t{16}); }
  static index_t room_in(const table_header& header) {
    return header.shape.capacity * 5 / 8 - header.size - header.dead;
  }

  table_header header() const {
    table_header read;
    read_bytes(reference_of(words), &read, sizeof read);
    return read;
  }
  void set_header(const table_header& header) const { write_bytes(reference_of(words), &header, sizeof header); }

  /// In a body, or on the host.
  PAR_FN PAR_DETAIL_INLINE table for_reading() const {
    return {words.data(), Form::has_records ? records.data() : nullptr};
  }
  table for_writing() const {
    return {unsized<record_unit>(reference_of(words)).data(), Form::has_records ? records.data() : nullptr};
  }

  /// Moves the entries to new memory of that capacity. `header` is the table's, before and after.
  template <class Loops>
  void rebuild(table_header& header, index_t capacity, const std::source_location& where) const {
    constexpr index_t least_window = 128;
    const array<record_unit> fresh((table::bytes_for(capacity) + sizeof(record_unit) - 1) / sizeof(record_unit));
    table_header next = header;
    next.shape = {capacity, least_window, header.shape.capacity > 0 ? header.shape.salt : next_table_salt()};
    next.dead = 0;
    write_bytes(reference_of(fresh), &next, offsetof(table_header, filling));
    if constexpr (!std::is_trivially_default_constructible_v<Value>)
      Loops::run(table::leading_entries + capacity, clear_entries<entry>{fresh}, where);
    if (header.size > 0) {
      copy_bytes(entry_of(reference_of(words), 0), entry_of(reference_of(fresh), 0), sizeof(entry));
      Loops::run(header.shape.capacity,
                 place_entries<table>{words, records, fresh, next.shape, table::bytes_for(0), sizeof(entry)}, where);
      read_bytes(reference_of(fresh), &next.shape, sizeof next.shape);
    }
    swap_memory(reference_of(words), reference_of(fresh));
    header = next;
  }

  /// Makes room for that many more units of records. Returns whether `header` has changed.
  bool reserve_records(table_header& header, index_t more) const {
    if (!Form::has_records || header.record_units + more <= header.record_capacity) return false;
    const std::size_t capacity = std::bit_ceil(static_cast<std::size_t>(header.record_units + more));
    resize_memory(reference_of(records), capacity * sizeof(record_unit), header.record_units * sizeof(record_unit));
    header.record_capacity = static_cast<index_t>(capacity);
    return true;
  }

  view<const record_unit> words, records;

 private:
  static reference entry_of(reference whole, index_t number) {
    return {reference::as_data(sizeof(table_header) + number * sizeof(entry)), whole.owner};
  }
};

}  // namespace par::detail
