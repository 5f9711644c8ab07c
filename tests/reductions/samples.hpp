// Seeded inputs for the property tests.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include "support/support.hpp"

namespace samples {

inline constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();

/// Integers of any value, or floats of many magnitudes, whose sum depends on its order.
template <class T>
std::vector<T> random_values(par::index_t count, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) {
    const std::uint64_t bits = random();
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(static_cast<std::int32_t>(bits)) / static_cast<T>(1U << (bits >> 60));
    } else {
      value = static_cast<T>(bits);
    }
  }
  return values;
}

/// Around the edges of warps, blocks and batches. A GPU also gets lengths that reach each of its kernels.
inline std::vector<int> lengths() {
  std::vector<int> all{1, 2, 3, 31, 32, 33, 255, 256, 257, 1000, 2048, 2049, 16384, 16385, 50'001};
  if (!on_simulator()) all.insert(all.end(), {300'007, 1 << 20, (1 << 20) + 131, 1'000'002});
  return all;
}

template <class T>
bool same_bits(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof a) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

template <class T>
struct item {
  par::array<const T> values;
  PAR_FN T operator()(int i) const { return values[i]; }
};

template <class T>
item<T> items_of(const std::vector<T>& values) {
  return {par::array<T>(values)};
}

/// The map x -> scale * x + shift. Composing two is associative and not commutative, so any slip in order shows.
struct affine {
  unsigned scale, shift;
  friend bool operator==(const affine&, const affine&) = default;
};

struct compose {
  PAR_FN affine operator()(affine first, affine then) const {
    return {first.scale * then.scale, first.shift * then.scale + then.shift};
  }
};

PAR_FN inline affine affine_for(par::index_t i) {
  return {static_cast<unsigned>(i) * 2654435762U + 1, static_cast<unsigned>(i) * 40503U + 7};
}

}  // namespace samples
