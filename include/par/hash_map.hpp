// Maps and sets that loops fill, and that grow by themselves.
#pragma once

#include <par/append_to.hpp>
#include <par/config.hpp>
#include <par/detail/counters/adding_operators.hpp>
#include <par/detail/maps/basic_table.hpp>
#include <par/detail/maps/filling_argument.hpp>
#include <par/detail/maps/value_cache.hpp>

#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

namespace par {

/// In place of the `Value` of a set.
using no_value = detail::nothing;

/// It is a handle: copies share the entries. A key is a number, a struct with `==`, or a std::string. A body that
/// captures one can use `find` and `contains`.
template <class Key, class Value, class Hash = detail::key_hash>
class hash_map : public detail::basic_table<Key, Value, Hash> {
  static_assert(element<Value> && std::is_default_constructible_v<Value>,
                "par: a map's values must be trivially copyable, and start as V{}");

 public:
  using mapped_type = Value;
  using given_key = typename detail::key_form<Key, Hash>::given;

  // NOLINTNEXTLINE(modernize-use-equals-default): nvcc 12.0 warns of a const map otherwise
  hash_map() {}

  /// Null if the key is missing. On the host, the pointer lasts until the map next changes.
  PAR_FN PAR_DETAIL_INLINE const Value* find(const given_key& key) const {
    const auto* const found = this->entry_for(key);
    return found != nullptr ? &found->value : nullptr;
  }

  // From the host

  Value at(const given_key& key) const {
    const Value* const found = find(key);
    if (found == nullptr) throw std::out_of_range("par: hash_map::at was given a key that the map lacks");
    return *found;
  }
  /// Returns whether the key is new. A key that is not keeps its value.
  template <class Loops = detail::table_loops>
  bool insert(const given_key& key, const Value& value) const {
    return this->template insert_on_host<Loops>(key, value);
  }

  template <class Loops = detail::table_loops>
  array<Value> values(std::source_location where = PAR_DETAIL_HERE) const {
    return this->template listed<Value, false, Loops>(where);
  }
  auto to_map() const {
    std::unordered_map<Key, Value, typename hash_map::standard_hash> all(this->size());
    this->for_each_on_host([&](const given_key& key, const Value& value) { all.emplace(key, value); });
    return all;
  }
};

/// A hash_map without values.
template <class Key, class Hash = detail::key_hash>
class hash_set : public detail::basic_table<Key, no_value, Hash> {
 public:
  using given_key = typename detail::key_form<Key, Hash>::given;

  hash_set() {}  // NOLINT(modernize-use-equals-default)

  /// Returns whether the key is new.
  template <class Loops = detail::table_loops>
  bool insert(const given_key& key) const {
    return this->template insert_on_host<Loops>(key, {});
  }
  auto to_set() const {
    std::unordered_set<Key, typename hash_set::standard_hash> all(this->size());
    this->for_each_on_host([&](const given_key& key, no_value /*value*/) { all.emplace(key); });
    return all;
  }
};

/// What a body gets for `accumulate(map)`. It only adds: `counts[key] += v`, `++counts[key]`. A new key starts as 0.
template <class Key, class Value, class Hash = detail::key_hash>
class map_accumulator : public detail::filling_argument<detail::key_form<Key, Hash>, Value> {
  static_assert(detail::number<Value> && !std::is_same_v<Value, bool>,
                "par: accumulate takes a map whose values are numbers; use insert_into for others");
  using base = detail::filling_argument<detail::key_form<Key, Hash>, Value>;
  using cache = detail::value_cache<base, Value>;

 public:
  using base::base;

  class [[nodiscard("an accumulator's element cannot be read; add to it")]] bin
      : public detail::adding_operators<bin, Value> {
    friend detail::adding_operators<bin, Value>;
    friend map_accumulator;
    PAR_FN PAR_DETAIL_INLINE bin(const base& table, Value& target) : table_(table), target_(target) {}
    PAR_FN PAR_DETAIL_INLINE void add(Value value) const { cache::add_to(table_, target_, value); }

    const base& table_;
    Value& target_;
  };

  PAR_FN PAR_DETAIL_INLINE bin operator[](const typename detail::key_form<Key, Hash>::given& key) const {
    return {*this, this->filler.find_or_add(key).at->value};
  }

  struct stage : cache {
    static constexpr bool grows = true;
    static detail::stage_request request(base& of) { return of.with_growth(cache::request(of)); }
  };
};

/// What a body gets for `insert_into`. That of a set has no `Value`.
template <class Key, class Value = no_value, class Hash = detail::key_hash>
class inserter : public detail::filling_argument<detail::key_form<Key, Hash>, Value> {
  using base = detail::filling_argument<detail::key_form<Key, Hash>, Value>;
  using given_key = typename detail::key_form<Key, Hash>::given;
  static constexpr bool is_set = std::is_same_v<Value, no_value>;

 public:
  using base::base;

  /// True for exactly one index of each new key, whose value it keeps.
  PAR_FN PAR_DETAIL_INLINE bool insert(const given_key& key, const Value& value) const
    requires(!is_set)
  {
    return detail::insert_once([&] {
      const auto found = this->filler.find_or_add(key);
      if (found.is_new) ::new (static_cast<void*>(&this->value_in(*found.at))) Value(value);
      return found.is_new;
    });
  }
  PAR_FN PAR_DETAIL_INLINE bool insert(const given_key& key) const
    requires is_set
  {
    return detail::insert_once([&] { return this->filler.find_or_add(key).is_new; });
  }

  /// For atomics. A new key starts as `Value{}`. The reference lasts while the index runs.
  PAR_FN PAR_DETAIL_INLINE Value& operator[](const given_key& key) const
    requires(!is_set)
  {
    return this->value_in(*this->filler.find_or_add(key).at);
  }

  struct stage : detail::basic_stage {
    static constexpr bool grows = true;
    static detail::stage_request request(base& of) {
      detail::stage_request wanted{&of.memory};
      wanted.is_light = true;
      return of.with_growth(wanted);
    }
  };
};

template <class Key, class Value, class Hash>
struct detail::passing<map_accumulator<Key, Value, Hash>> {
  using stage = typename map_accumulator<Key, Value, Hash>::stage;
};
template <class Key, class Value, class Hash>
struct detail::passing<inserter<Key, Value, Hash>> {
  using stage = typename inserter<Key, Value, Hash>::stage;
};

/// Their pointers lead only to their own arrays and segments.
template <class Key, class Value, class Hash>
inline constexpr bool pointer_free<map_accumulator<Key, Value, Hash>> = true;
template <class Key, class Value, class Hash>
inline constexpr bool pointer_free<inserter<Key, Value, Hash>> = true;

inline namespace PAR_DETAIL_COMPILER {

/// An argument for a loop, which has ended when the call returns. Floats add in no fixed order.
template <class Key, class Value, class Hash>
[[nodiscard]] map_accumulator<Key, Value, Hash> accumulate(const hash_map<Key, Value, Hash>& map) {
  return {storage_of(map), detail::table_loops{}};
}

/// Likewise.
template <class Key, class Value, class Hash>
[[nodiscard]] inserter<Key, Value, Hash> insert_into(const detail::basic_table<Key, Value, Hash>& map) {
  return {storage_of(map), detail::table_loops{}};
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
