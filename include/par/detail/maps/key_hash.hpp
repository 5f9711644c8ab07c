// The hash of a key that its user has given none for.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/base/rule.hpp>

#include <cstdint>
#include <cstring>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace par::detail {

/// Every bit of the result depends on every bit of the value.
PAR_FN PAR_DETAIL_INLINE std::uint64_t mixed(std::uint64_t value) {
  value = (value ^ value >> 32) * 0x9E37'79B9'7F4A'7C15;
  value = (value ^ value >> 29) * 0xD6E8'FEB8'6659'FD93;
  return value ^ value >> 32;
}

/// The two zeros get the same bits, and so do all NaNs.
template <class T>
PAR_FN PAR_DETAIL_INLINE bits_type<T> key_bits(T key) {
  const auto bits = same_bits<bits_type<T>>(key);
  if constexpr (real<T>) {
    const auto magnitude = static_cast<bits_type<T>>(static_cast<bits_type<T>>(bits << 1) >> 1);
    if (magnitude == 0) return 0;
    if (magnitude > infinity_bits<T>) return static_cast<bits_type<T>>(infinity_bits<T> | infinity_bits<T> >> 1);
  }
  return bits;
}

template <class T>
concept scalar_key = number<T> || std::is_enum_v<T>;

template <class T>
concept has_std_hash = std::is_default_constructible_v<std::hash<T>>;

struct any_member {
  template <class T>
  PAR_FN operator T() const;
};

template <class T, class... Known>
constexpr int member_count() {
  if constexpr (requires { T{Known{}..., any_member{}}; }) {
    return member_count<T, Known..., any_member>();
  } else {
    return sizeof...(Known);
  }
}

PAR_DETAIL_RULE(
    key_has_hash,
    "par: this key's bytes do not decide whether two are equal, and par cannot list its members. Give the map a "
    "hash with a PAR_FN operator(), as its last template argument or as std::hash")

struct key_hash {
  template <class T>
  PAR_FN std::uint64_t operator()(const T& key) const {
    if constexpr (scalar_key<T>) {
      return key_bits(key);
    } else if constexpr (has_std_hash<T>) {
      return std::hash<T>{}(key);
    } else if constexpr (std::has_unique_object_representations_v<T>) {
      std::uint64_t words[(sizeof(T) + 7) / 8] = {}, hash = 0;
      memcpy(words, &key, sizeof key);
      for (const std::uint64_t word : words) hash = mixed(hash) + word;
      return hash;
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      return of_parts(key, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (key_has_hash<std::is_aggregate_v<T>>()) {
      return of_members(key);
    }
  }

 private:
  template <class... Parts>
  PAR_FN std::uint64_t of_all(const Parts&... parts) const {
    std::uint64_t hash = 0;
    ((hash = mixed(hash) + (*this)(parts)), ...);
    return hash;
  }

  template <class T, std::size_t... Numbers>
  PAR_FN std::uint64_t of_parts(const T& key, std::index_sequence<Numbers...>) const {
    return of_all(std::get<Numbers>(key)...);
  }

  /// For a struct with padding or floats.
  template <class T, int Count = member_count<T>()>
  PAR_FN std::uint64_t of_members(const T& key) const {
    key_has_hash<(Count >= 1 && Count <= 6)>();
    if constexpr (Count == 1) {
      const auto& [a] = key;
      return of_all(a);
    } else if constexpr (Count == 2) {
      const auto& [a, b] = key;
      return of_all(a, b);
    } else if constexpr (Count == 3) {
      const auto& [a, b, c] = key;
      return of_all(a, b, c);
    } else if constexpr (Count == 4) {
      const auto& [a, b, c, d] = key;
      return of_all(a, b, c, d);
    } else if constexpr (Count == 5) {
      const auto& [a, b, c, d, e] = key;
      return of_all(a, b, c, d, e);
    } else if constexpr (Count == 6) {
      const auto& [a, b, c, d, e, f] = key;
      return of_all(a, b, c, d, e, f);
    }
  }
};

}  // namespace par::detail
