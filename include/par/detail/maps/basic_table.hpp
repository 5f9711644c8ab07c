// The members that hash_map and hash_set share.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/maps/table_listing.hpp>
#include <par/detail/maps/table_storage.hpp>
#include <par/device.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace par {

/// The keys of a map of strings. String `k` is `text` from `offsets[k]` up to `offsets[k + 1]`.
struct string_list {
  array<char> text;
  array<index_t> offsets;

  PAR_FN index_t size() const { return offsets.size() - 1; }
  PAR_FN std::string_view operator[](index_t k) const {
    const view<const index_t> starts = offsets;
    return {view<const char>(text).data() + starts[k], static_cast<std::size_t>(starts[k + 1] - starts[k])};
  }
  std::vector<std::string> to_vector() const {
    std::vector<std::string> all;
    all.reserve(size());
    for (index_t k = 0; k < size(); ++k) all.emplace_back((*this)[k]);
    return all;
  }
};

namespace detail {

[[noreturn]] void refuse_read_of_filled_map();

template <class Key, class Value, class Hash>
class basic_table {
 public:
  using form = key_form<Key, Hash>;
  using key_type = Key;
  /// A string is given as a std::string_view.
  using given_key = typename form::given;

  PAR_FN PAR_DETAIL_INLINE bool contains(const given_key& key) const { return entry_for(key) != nullptr; }

  // From the host

  index_t size() const {
    index_t count = 0;
    read_bytes({reference::as_data(offsetof(table_header, size)), reference_of(storage_.words).owner}, &count,
               sizeof count);
    return count;
  }
  bool empty() const { return size() == 0; }

  /// Makes room for that many keys in all, which spares a loop its growth.
  template <class Loops = table_loops>
  void reserve(index_t keys, std::source_location where = PAR_DETAIL_HERE) const {
    checked_bytes(erase_rank(ndrange(keys)), 4 * sizeof(entry));
    table_header header = storage_.header();
    if (storage::room_in(header) < keys - header.size)
      storage_.template rebuild<Loops>(header, storage::capacity_for(keys), where);
    if (keys > header.size && storage_.reserve_records(header, (keys - header.size) * form::usual_units))
      storage_.set_header(header);
  }

  /// It gives up its memory too.
  void clear() const {
    static_cast<void>(size());
    const storage fresh;
    swap_memory(reference_of(storage_.words), reference_of(fresh.words));
    if (form::has_records) swap_memory(reference_of(storage_.records), reference_of(fresh.records));
  }

  /// Returns how many keys it has removed: 1 or 0.
  template <class Loops = table_loops>
  index_t erase(const given_key& key) const {
    if (!contains(key)) return 0;
    const table whole = storage_.for_writing();
    entry* gap = whole.find(key);
    if constexpr (form::has_records)
      whole.header->erased_units += record_word::is_one(gap->word) ? form::units(key) : 0;
    if (gap != whole.entries()) gap = close_gap(whole, gap - whole.slots());
    ::new (static_cast<void*>(gap)) entry();
    --whole.header->size;
    if (whole.header->erased_units > whole.header->record_units / 2 + whole.shape.capacity)
      drop_erased_records<Loops>();
    return 1;
  }

  /// A new array, or a string_list. Until the map changes, `values()` has the same order.
  template <class Loops = table_loops>
  auto keys(std::source_location where = PAR_DETAIL_HERE) const {
    if constexpr (std::is_same_v<Key, std::string>) {
      const array<index_t> offsets(size() + 1);
      list_entries_of<Loops>(
          storage_, count_entry{}, [&](index_t /*count*/) { return copy_key_length{offsets}; }, where);
      add_up_on_host(offsets);
      const auto for_text = [](index_t bytes) { return copy_key_text{array<char>(bytes)}; };
      return string_list{list_entries_of<Loops>(storage_, copy_key_text{}, for_text, where).text, offsets};
    } else {
      return listed<Key, true, Loops>(where);
    }
  }

  PAR_FN friend const table_storage<form, Value>& storage_of(const basic_table& of) { return of.storage_; }

 protected:
  using storage = table_storage<form, Value>;
  using table = typename storage::table;
  using entry = typename table::entry;
  using standard_hash = std::conditional_t<std::is_same_v<Hash, key_hash> && has_std_hash<Key>, std::hash<Key>, Hash>;

  PAR_FN PAR_DETAIL_INLINE const entry* entry_for(const given_key& key) const {
#if !PAR_DETAIL_DEVICE_PASS
    if (is_simulating() && reference_of(storage_.words).owner->is_written_by_loop()) [[unlikely]]
      refuse_read_of_filled_map();
#endif
    return storage_.for_reading().find(key);
  }

  template <class Loops>
  bool insert_on_host(const given_key& key, [[maybe_unused]] const Value& value) const {
    if (contains(key)) return false;
    const table before = storage_.for_writing();
    entry added{};
    if constexpr (!std::is_same_v<Value, nothing>) added.value = value;
    added.word = form::short_word(key);
    index_t units = 0;
    if constexpr (form::has_records) units = added.word == 0 ? form::units(key) : 0;
    if (storage::room_in(*before.header) < 1 || before.header->record_units + units > before.header->record_capacity) {
      const auto on_host = par::use(par::cpu());
      table_header header = *before.header;
      if (storage::room_in(header) < 1)
        storage_.template rebuild<Loops>(header, storage::capacity_for(2 * header.size), PAR_DETAIL_HERE);
      if (storage_.reserve_records(header, units)) storage_.set_header(header);
    }

    table whole = storage_.for_writing();
    if constexpr (form::has_records) {
      if (units > 0) {
        record_unit* const records = unsized<record_unit>(reference_of(storage_.records)).data();
        const index_t place = std::exchange(whole.header->record_units, whole.header->record_units + units);
        form::store(key, records + place);
        added.word = record_word::for_hash(whole.hash_of(key)) | (static_cast<record_unit>(place) + 1);
      }
    }
    added.word != 0 ? whole.place(added) : static_cast<void>((added.word = 1, *whole.entries() = added));
    ++whole.header->size;
    return true;
  }

  /// Calls `visit(key, value)` on the host.
  template <class Visit>
  void for_each_on_host(const Visit& visit) const {
    const table whole = storage_.for_reading();
    for (index_t number = 0; whole.shape.capacity > 0 && number < table::leading_entries + whole.shape.capacity;
         ++number) {
      if (table::is_live(whole.entries()[number].word)) visit(whole.key_at(number), whole.entries()[number].value);
    }
  }

  template <class T, bool IsKey, class Loops>
  array<T> listed(const std::source_location& where) const {
    const auto make = [](index_t count) { return copy_entry<T, IsKey>{par::empty<T>(count)}; };
    return list_entries_of<Loops>(storage_, count_entry{}, make, where).out;
  }

 private:
  /// Moves later entries back, so that no key lies beyond a free slot. Returns the slot that is left over.
  static entry* close_gap(const table& whole, index_t gap) {
    const auto distance = [&](index_t from, index_t to) {
      return to >= from ? to - from : to + whole.shape.capacity - from;
    };
    for (index_t slot = whole.after(gap); slot != gap && whole.slots()[slot].word != 0; slot = whole.after(slot)) {
      const entry& later = whole.slots()[slot];
      if (!table::is_live(later.word)) continue;
      const index_t home = whole.home_of(whole.hash_of(form::read(later.word, whole.records)));
      if (distance(home, slot) >= distance(gap, slot)) whole.slots()[std::exchange(gap, slot)] = later;
    }
    return whole.slots() + gap;
  }

  template <class Loops>
  void drop_erased_records() const {
    const basic_table fresh;
    for_each_on_host([&](const given_key& key, const Value& value) { fresh.insert_on_host<Loops>(key, value); });
    swap_memory(reference_of(storage_.words), reference_of(fresh.storage_.words));
    swap_memory(reference_of(storage_.records), reference_of(fresh.storage_.records));
  }

  storage storage_;
};

}  // namespace detail
}  // namespace par
