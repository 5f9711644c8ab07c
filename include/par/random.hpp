// Random numbers that depend on a seed, a stream and a position, and never on the device or the threads.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace par {

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw: "Parallel random numbers: as easy as 1, 2, 3".
[[nodiscard]] PAR_FN constexpr std::array<std::uint32_t, 4> philox4x32(std::array<std::uint32_t, 4> counter,
                                                                       std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0], second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key[0], static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key[1], static_cast<std::uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

/// A generator that costs nothing to make. Make one inside the body, with the index as its stream.
class rng {
 public:
  using result_type = std::uint32_t;

  PAR_FN constexpr explicit rng(std::uint64_t seed, std::uint64_t stream = 0) : seed_(seed), stream_(stream) {}

  PAR_FN static constexpr result_type(min)() { return 0; }
  PAR_FN static constexpr result_type(max)() { return UINT32_MAX; }

  /// The next 32 bits.
  PAR_FN constexpr result_type operator()() {
    const auto word = static_cast<unsigned>(position_ % 4);
    if (word == 0 || skipped_) {
      const std::uint64_t block = position_ / 4;
      words_ = philox4x32({low(block), high(block), low(stream_), high(stream_)}, {low(seed_), high(seed_)});
      skipped_ = false;
    }
    ++position_;
    // An index known only at run time would move the words out of a GPU's registers.
    return word == 0 ? words_[0] : word == 1 ? words_[1] : word == 2 ? words_[2] : words_[3];
  }

  /// As `count` calls of operator(), in constant time.
  PAR_FN constexpr void skip(std::uint64_t count) {
    position_ += count;
    skipped_ = true;
  }

  /// From 0 up to but without 1. A float takes one word and a double takes two.
  template <class T = double>
  PAR_FN constexpr T uniform() {
    static_assert(std::same_as<T, float> || std::same_as<T, double>,
                  "par: uniform and normal give float or double; r.below(n) gives an integer");
    if constexpr (std::same_as<T, float>) {
      return static_cast<float>((*this)() >> 8) * 0x1p-24F;
    } else {
      return static_cast<T>(two_words() >> 11) * 0x1p-53;
    }
  }

  /// Mean 0 and standard deviation 1, from two uniforms.
  template <class T = double>
  PAR_FN T normal() {
    const T radius = std::sqrt(-2 * std::log(1 - uniform<T>()));
    return radius * std::cos(static_cast<T>(6.283185307179586) * uniform<T>());
  }

  /// An integer from 0 up to but without `bound`, each as likely as the others.
  template <std::integral T>
  PAR_FN constexpr T below(T bound) {
    PAR_DETAIL_REQUIRE(bound > 0, detail::refuse("rng::below(n) needs an n of 1 or more"));
    const std::uint64_t highest = static_cast<std::uint64_t>(bound) - 1;
    std::uint64_t mask = highest;
    for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
    for (;;) {
      const std::uint64_t drawn = (highest > UINT32_MAX ? two_words() : (*this)()) & mask;
      if (drawn <= highest) return static_cast<T>(drawn);
    }
  }

 private:
  PAR_FN static constexpr std::uint32_t low(std::uint64_t both) { return static_cast<std::uint32_t>(both); }
  PAR_FN static constexpr std::uint32_t high(std::uint64_t both) { return static_cast<std::uint32_t>(both >> 32); }

  PAR_FN constexpr std::uint64_t two_words() {
    const std::uint64_t upper = (*this)();
    return upper << 32 | (*this)();
  }

  std::uint64_t seed_, stream_, position_ = 0;
  std::array<std::uint32_t, 4> words_{};
  bool skipped_ = false;
};

}  // namespace par
