// The keys, words and bodies that the benchmarks of maps share.
#pragma once

#include <cmath>
#include <cstdint>
#include <par/hash_map.hpp>
#include <par/par.hpp>
#include <string_view>

#include "harness/contest.hpp"

namespace bench::maps {

using key = std::uint64_t;
using counts = par::hash_map<key, key>;

/// One to one, and never all ones for the numbers used here.
PAR_FN inline key scrambled_key(key number) {
  number = (number ^ number >> 31) * 0x7FB5'D329'728E'A185;
  return (number ^ number >> 27) * 0x81DA'DEF4'BC2D'D44D + 1;
}

/// A number below `distinct`. Under Zipf's law, the chance of `k` is about 1 / k.
PAR_FN inline key drawn(key position, key distinct, bool is_zipf) {
  const key random = scrambled_key(scrambled_key(position)) >> 11;
  if (!is_zipf) return random % distinct;
  return static_cast<key>(std::pow(static_cast<double>(distinct), static_cast<double>(random) * 0x1p-53)) - 1;
}

inline par::array<const key> repeated_keys(int count, key distinct, bool is_zipf) {
  const auto keys = par::empty<key>(count);
  par::for_each(count, [=] PAR_FN(int i) { keys[i] = scrambled_key(drawn(i, distinct, is_zipf)); });
  return keys;
}

struct count_key {
  par::array<const key> keys;
  PAR_FN void operator()(int i, const par::map_accumulator<key, key>& table) const { ++table[keys[i]]; }
};

/// Lines of 16 bytes, each with two words from a Zipf vocabulary of 10^6. Common words are short.
inline par::array<const char> zipf_text(int bytes) {
  const auto text = par::full<char>(bytes, ' ');
  par::for_each(bytes / 8, [=] PAR_FN(int word) {
    const key rank = drawn(word, 1'000'000, true);
    const int first = word / 2 * 16 + (word % 2 == 0 ? 1 : 10), length = word % 2 == 0 && rank > 1000 ? 8 : 5;
    key digits = rank;
    for (int k = 0; k < length && (digits > 0 || k < 2 || length == 8); ++k, digits /= 26)
      text[first + k] = static_cast<char>('a' + digits % 26);
  });
  return text;
}

/// Empty unless a word starts at `i`.
PAR_FN inline std::string_view word_at(const char* text, int i) {
  if (text[i] == ' ' || text[i - 1] != ' ') return {};
  std::size_t length = 1;
  while (text[i + length] != ' ') ++length;
  return {text + i, length};
}

struct count_word {
  par::array<const char> text;
  PAR_FN void operator()(int i, const par::map_accumulator<std::string, int>& table) const {
    if (const std::string_view word = word_at(text.data(), i); !word.empty()) ++table[word];
  }
};

/// Enters par, counting from an empty map.
template <class Map, class Body>
void enter_counting(contest& all, const Map& map, int count, const Body& body, std::int64_t total) {
  all.enter(
      "par", [=] { map.clear(), par::for_each(count, body, par::accumulate(map)); },
      [=](const action& run) { return run(), par::sum<std::int64_t>(map.values()) == total; });
}

}  // namespace bench::maps
