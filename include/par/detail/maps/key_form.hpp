// How each kind of key is stored. A slot has one word for its key, so that one atomic can claim it. A number or a short
// string is that word. Any other key has a *record* in a list of 8-byte units, and the word says where.
#pragma once

#include <par/config.hpp>
#include <par/detail/maps/key_hash.hpp>
#include <par/detail/reductions/atomic_steps.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/element.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace par::detail {

/// What vendors' atomics take.
using record_unit = unsigned long long;

/// The word of a key with a record: a mark, some bits of its hash, and the record's place plus 1.
struct record_word {
  static constexpr record_unit mark = record_unit{1} << 62, places = (record_unit{1} << 40) - 1;
  /// In place of the place: its record is being written, or there was no memory for one.
  static constexpr record_unit busy = places, dead = 0;

  PAR_FN PAR_DETAIL_INLINE static record_unit for_hash(std::uint64_t hash) { return mark | hash << 42 >> 2; }
  PAR_FN PAR_DETAIL_INLINE static bool is_one(record_unit word) { return word >> 62 == 1; }
  PAR_FN PAR_DETAIL_INLINE static index_t place_of(record_unit word) { return static_cast<index_t>(word & places) - 1; }
};

/// A record that another thread of the running loop has written must not come from this one's cache.
template <bool MayBeFresh>
PAR_FN PAR_DETAIL_INLINE record_unit load_unit(const record_unit& unit) {
  return MayBeFresh && PAR_DETAIL_DEVICE_PASS ? load_relaxed(unit) : unit;
}

PAR_DETAIL_RULE(key_is_known,
                "par: a key must be a number, a std::string, or a trivially copyable struct with operator==")

/// For a struct. Each form has these members:
///
///   given, word                  what a body names a key by, and the type of a slot's word
///   short_word(key)              the word, or 0 for a key that needs a record
///   hash(key)
///   units(key), store, equals    its record
///   read(word, records)          the key of a slot, which may point into either
template <class Key, class Hash>
struct key_form {
  using checked = decltype(key_is_known<(element<Key> && std::equality_comparable<Key>)>());
  using given = Key;
  using word = record_unit;
  static constexpr bool has_records = true;
  static constexpr index_t usual_units = (sizeof(Key) + 7) / 8;

  PAR_FN PAR_DETAIL_INLINE static word short_word(const Key& /*key*/) { return 0; }
  PAR_FN PAR_DETAIL_INLINE static std::uint64_t hash(const Key& key) { return Hash{}(key); }
  PAR_FN PAR_DETAIL_INLINE static index_t units(const Key& /*key*/) { return usual_units; }
  PAR_FN PAR_DETAIL_INLINE static void store(const Key& key, record_unit* record) {
    record_unit all[usual_units] = {};
    memcpy(all, &key, sizeof key);
    for (index_t k = 0; k < usual_units; ++k) record[k] = all[k];
  }
  template <bool MayBeFresh>
  PAR_FN PAR_DETAIL_INLINE static bool equals(const Key& key, const record_unit* record) {
    return load<MayBeFresh>(record) == key;
  }
  PAR_FN PAR_DETAIL_INLINE static Key read(const word& of, const record_unit* records) {
    return load<false>(records + record_word::place_of(of));
  }

 private:
  template <bool MayBeFresh>
  PAR_FN PAR_DETAIL_INLINE static Key load(const record_unit* record) {
    record_unit all[usual_units];
    for (index_t k = 0; k < usual_units; ++k) all[k] = load_unit<MayBeFresh>(record[k]);
    cell<Key> key;
    memcpy(static_cast<void*>(&key.value), all, sizeof(Key));
    return key.value;
  }
};

/// The key whose word is 0 has a slot of its own.
template <scalar_key Key, class Hash>
struct key_form<Key, Hash> {
  using given = Key;
  using word = std::conditional_t<sizeof(Key) <= 4, unsigned, record_unit>;
  static constexpr bool has_records = false;
  static constexpr index_t usual_units = 0;

  PAR_FN PAR_DETAIL_INLINE static word short_word(Key key) { return key_bits(key); }
  PAR_FN PAR_DETAIL_INLINE static std::uint64_t hash(Key key) { return key_bits(key); }
  PAR_FN PAR_DETAIL_INLINE static Key read(word of, const record_unit* /*records*/) {
    return same_bits<Key>(static_cast<bits_type<Key>>(of));
  }
};

/// A word holds up to 7 bytes, and above them their count and a mark. A record holds the count and then the bytes.
template <class Hash>
struct key_form<std::string, Hash> {
  using given = std::string_view;
  using word = record_unit;
  static constexpr bool has_records = true;
  static constexpr index_t usual_units = 2;

  PAR_FN PAR_DETAIL_INLINE static word short_word(given key) {
    return key.size() < 8 ? (record_unit{0x80} | key.size()) << 56 | unit_of(key, 0) : 0;
  }
  PAR_FN PAR_DETAIL_INLINE static std::uint64_t hash(given key) {
    if (key.size() < 8) return short_word(key);
    std::uint64_t hash = key.size();
    for (std::size_t at = 0; at < key.size(); at += 8) hash = mixed(hash) + unit_of(key, at);
    return hash;
  }
  PAR_FN PAR_DETAIL_INLINE static index_t units(given key) { return 1 + static_cast<index_t>((key.size() + 7) / 8); }
  PAR_FN PAR_DETAIL_INLINE static void store(given key, record_unit* record) {
    record[0] = key.size();
    for (std::size_t at = 0; at < key.size(); at += 8) record[1 + at / 8] = unit_of(key, at);
  }
  template <bool MayBeFresh>
  PAR_FN PAR_DETAIL_INLINE static bool equals(given key, const record_unit* record) {
    if (load_unit<MayBeFresh>(record[0]) != key.size()) return false;
    for (std::size_t at = 0; at < key.size(); at += 8) {
      if (load_unit<MayBeFresh>(record[1 + at / 8]) != unit_of(key, at)) return false;
    }
    return true;
  }
  PAR_FN PAR_DETAIL_INLINE static given read(const word& of, const record_unit* records) {
    if (!record_word::is_one(of)) return {reinterpret_cast<const char*>(&of), static_cast<std::size_t>(of >> 56 & 7)};
    const record_unit* const record = records + record_word::place_of(of);
    return {reinterpret_cast<const char*>(record + 1), static_cast<std::size_t>(record[0])};
  }

 private:
  /// The bytes from `at` on, the first lowest, with zeros after the end.
  PAR_FN PAR_DETAIL_INLINE static record_unit unit_of(given key, std::size_t at) {
    const int count = key.size() - at < 8 ? static_cast<int>(key.size() - at) : 8;
    record_unit unit = 0;
    if (!PAR_DETAIL_DEVICE_PASS && count == 8) return memcpy(&unit, key.data() + at, 8), unit;
    for (int k = count - 1; k >= 0; --k) unit = unit << 8 | static_cast<unsigned char>(key[at + k]);
    return unit;
  }
};

}  // namespace par::detail
