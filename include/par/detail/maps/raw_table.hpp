// A hash table as plain memory: a header and then its entries, with linear probing.
//
// A key that finds its window of entries full goes into a trie, whose nodes lie in a list that grows. Between the
// pieces of a loop the map empties its trie, and grows by the rate at which the last piece found new keys. It trades
// the memory of its arrays for larger memory, so every handle follows.
#pragma once

#include <par/config.hpp>
#include <par/detail/maps/key_form.hpp>

#include <cstdint>

namespace par::detail {

struct table_shape {
  index_t capacity;
  /// No key lies this far from its home slot.
  index_t window;
  /// Each table has its own. Otherwise the keys of one, taken in its order, would crowd into one end of another.
  std::uint64_t salt;
};

/// What a loop counts as it fills a table. Between loops it is all zeros.
struct fill_counts {
  /// The trie of table_filler.hpp.
  record_unit root_links[4];
  index_t nodes, spilled_keys;
  /// Memory has ended, so no more keys are taken.
  record_unit is_refused;
  /// The new keys in slots. Many counters spare each atomic most of its wait.
  struct {
    index_t count, apart[7];
  } added[32];
};

/// All zeros is an empty table with no entries.
struct alignas(256) table_header {
  table_shape shape;
  index_t size;
  /// Slots whose word is record_word::dead.
  index_t dead;
  /// The list of records, and those of its units whose keys have been erased.
  index_t record_units, record_capacity, erased_units;
  fill_counts filling;
};

template <class Word, class Value>
struct table_entry {
  Word word;
  Value value;
};
template <class Word>
struct table_entry<Word, nothing> {
  Word word;
  static constexpr nothing value{};
};

template <class Form, class Value>
struct raw_table {
  using given = typename Form::given;
  using word = typename Form::word;
  using entry = table_entry<word, Value>;
  /// Before the slots come the entry of the key whose word is 0, and a spare one that stands in once memory has ended.
  static constexpr index_t leading_entries = 2;

  static constexpr std::size_t bytes_for(index_t capacity) {
    return sizeof(table_header) + (leading_entries + capacity) * sizeof(entry);
  }

  PAR_FN PAR_DETAIL_INLINE raw_table(const void* start, const table_shape& shape, const record_unit* records)
      : header(static_cast<table_header*>(const_cast<void*>(start))), shape(shape), records(records) {}
  PAR_FN PAR_DETAIL_INLINE raw_table(const void* start, const record_unit* records)
      : raw_table(start, static_cast<const table_header*>(start)->shape, records) {}

  PAR_FN PAR_DETAIL_INLINE entry* entries() const { return reinterpret_cast<entry*>(header + 1); }
  PAR_FN PAR_DETAIL_INLINE entry* slots() const { return entries() + leading_entries; }
  PAR_FN PAR_DETAIL_INLINE std::uint64_t hash_of(const given& key) const { return mixed(Form::hash(key) ^ shape.salt); }
  /// It grows with the hash, so a larger table takes the entries in the same order.
  PAR_FN PAR_DETAIL_INLINE index_t home_of(std::uint64_t hash) const {
    const auto capacity = static_cast<std::uint64_t>(shape.capacity);
    if (capacity >> 32 == 0) [[likely]]
      return static_cast<index_t>((hash >> 32) * capacity >> 32);
    return static_cast<index_t>((hash >> 32) * (capacity >> 8) >> 24) + static_cast<index_t>(hash >> 24 & 127);
  }
  PAR_FN PAR_DETAIL_INLINE index_t after(index_t slot) const { return slot + 1 < shape.capacity ? slot + 1 : 0; }

  PAR_FN PAR_DETAIL_INLINE static bool is_live(word of) {
    if constexpr (Form::has_records) {
      if (record_word::is_one(of)) return (of & record_word::places) != record_word::dead;
    }
    return of != 0;
  }
  /// For a live entry, by its number among entries().
  PAR_FN PAR_DETAIL_INLINE given key_at(index_t number) const {
    if constexpr (!Form::has_records) {
      if (number == 0) return Form::read(0, records);
    }
    return Form::read(entries()[number].word, records);
  }

  /// Null if the key is missing. No loop may be filling the table.
  PAR_FN PAR_DETAIL_INLINE entry* find(const given& key) const {
    if (shape.capacity == 0) return nullptr;
    const word own = Form::short_word(key);
    if (!Form::has_records && own == 0) return entries()->word != 0 ? entries() : nullptr;
    const std::uint64_t hash = hash_of(key);
    entry *const last = slots() + shape.capacity - 1, *at = slots() + home_of(hash);
    for (auto left = static_cast<unsigned>(shape.window); left > 0; at = at != last ? at + 1 : slots(), --left) {
      const word seen = at->word;
      if (seen == 0) break;
      if (seen == own) return at;
      if constexpr (Form::has_records) {
        if (own == 0 && (seen & ~record_word::places) == record_word::for_hash(hash) && is_live(seen) &&
            Form::template equals<false>(key, records + record_word::place_of(seen)))
          return at;
      }
    }
    return nullptr;
  }

  /// Adds a live entry whose key is missing, however far from its home the next free slot is. Many threads may at once.
  PAR_FN PAR_DETAIL_INLINE void place(const entry& moved) const {
    index_t slot = home_of(hash_of(Form::read(moved.word, records))), steps = 1;
    for (; compare_and_swap(slots()[slot].word, word{0}, moved.word) != 0; ++steps) slot = after(slot);
    if constexpr (!std::is_same_v<Value, nothing>) ::new (static_cast<void*>(&slots()[slot].value)) Value(moved.value);
    if (steps > shape.window) take_step<extreme<false>>(header->shape.window, steps);
  }

  table_header* header;
  table_shape shape;
  const record_unit* records;
};

}  // namespace par::detail
