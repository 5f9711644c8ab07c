// A seeded order for any number of items, in constant memory.
#pragma once

#include <par/config.hpp>

#include <bit>
#include <cstdint>

namespace par::detail::sim {

/// Runs of neighbours are shuffled, and so are the items of each run. That breaks every order that a program could
/// rely on, and still uses the cache.
class shuffle {
 public:
  shuffle(index_t count, std::uint64_t seed)
      : runs_(static_cast<std::uint64_t>(count) / run_length),
        rest_(static_cast<std::uint64_t>(count) % run_length),
        key_((seed + 1) * odd) {}

  /// The item whose turn it is.
  index_t operator[](index_t turn) const {
    const std::uint64_t run = static_cast<std::uint64_t>(turn) / run_length;
    const std::uint64_t inside = static_cast<std::uint64_t>(turn) % run_length;
    if (run == runs_) return static_cast<index_t>(run * run_length + permute(inside, rest_, key_));
    return static_cast<index_t>(permute(run, runs_, key_) * run_length + permute(inside, run_length, key_ + run * odd));
  }

 private:
  static constexpr std::uint64_t run_length = 1024, odd = 0x9E37'79B9'7F4A'7C15;

  /// Each step is one-to-one on the bits that hold `count`, so repeating them leads back below it.
  static std::uint64_t permute(std::uint64_t item, std::uint64_t count, std::uint64_t key) {
    const auto bits = static_cast<int>(std::bit_width(count - 1));
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    do {
      item = (item * odd + (key >> 40)) & mask;
      item ^= item >> (bits / 2 + 1);
      item = (item * odd + (key >> 20)) & mask;
    } while (item >= count);
    return item;
  }

  std::uint64_t runs_, rest_, key_;
};

}  // namespace par::detail::sim
