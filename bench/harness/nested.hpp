// The inputs of the benchmarks of nested loops and counters.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <par/par.hpp>
#include <random>
#include <string>
#include <vector>

#include "harness/contest.hpp"

namespace bench {

PAR_FN inline std::uint32_t scrambled(std::uint32_t k) {
  k = (k ^ k >> 16) * 0x7FEB352DU;
  k = (k ^ k >> 15) * 0x846CA68BU;
  return k ^ k >> 16;
}

PAR_FN inline float item_at(int k) { return static_cast<float>(scrambled(k) % 4); }

/// Even, or with half of the keys in a 256th of the bins.
PAR_FN inline int key_at(int k, int bins, bool skewed) {
  const float even = static_cast<float>(scrambled(k) >> 8) * 0x1p-24F, square = even * even;
  return static_cast<int>((skewed ? square * square * square * square : even) * static_cast<float>(bins));
}

/// The offsets of segments that share `items`.
inline std::vector<int> offsets_of(const std::string& kind, int items) {
  std::minstd_rand random(1);
  std::vector<int> offsets{0};
  if (kind == "one half") offsets.push_back(items / 2);
  while (offsets.back() < items) {
    double length = 64;
    if (kind == "power law") length = 8 * std::pow(static_cast<double>(random()) / std::minstd_rand::max(), -1 / 1.2);
    if (kind == "mostly empty") length = random() % 10 == 0 ? 320 : 0;
    offsets.push_back(offsets.back() + static_cast<int>(std::min<double>(length, items - offsets.back())));
  }
  return offsets;
}

template <class T>
checker near_to(const par::array<T>& out, const std::vector<double>& wanted, double tolerance = 1e-3) {
  return [=, &wanted](const action& run) {
    out.fill(0);
    run();
    return std::ranges::equal(out.to_vector(), wanted,
                              [=](double a, double b) { return std::abs(a - b) <= tolerance * b; });
  };
}

}  // namespace bench
