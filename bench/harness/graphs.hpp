// A tree of polymorphic objects, and random numbers, for the CPU's and the GPU's benchmarks.
#pragma once

#include <cmath>
#include <par/par.hpp>
#include <par/shared_ptr.hpp>
#include <string>
#include <utility>

#include "harness/contest.hpp"

namespace bench::graphs {

/// It gives 2^20 - 1 objects.
inline constexpr int depth = 19;

struct node {
  virtual ~node() = default;
  PAR_FN virtual float at(float x) const = 0;
};

struct leaf final : node {
  explicit leaf(float slope) : slope(slope) {}
  PAR_FN float at(float x) const override { return slope * x; }
  float slope;
};

template <class Pointer>
struct fork final : node {
  fork(float middle, Pointer low, Pointer high) : middle(middle), low(std::move(low)), high(std::move(high)) {}
  PAR_FN float at(float x) const override { return 1 + (x < middle ? low : high)->at(x); }
  float middle;
  Pointer low, high;
};

/// `Maker::make<T>(arguments...)` is a make_shared.
template <class Maker>
typename Maker::pointer build(int level = depth, float from = 0, float to = 1) {
  if (level == 0) return Maker::template make<leaf>(from);
  const float middle = (from + to) / 2;
  auto low = build<Maker>(level - 1, from, middle);
  return Maker::template make<fork<typename Maker::pointer>>(middle, std::move(low),
                                                             build<Maker>(level - 1, middle, to));
}

struct with_par {
  using pointer = par::shared_ptr<node>;
  template <class T>
  static pointer make(auto&&... arguments) {
    return par::make_shared<T>(std::forward<decltype(arguments)>(arguments)...);
  }
};

PAR_FN inline float sample(int i) { return static_cast<float>(i * 2654435761U >> 8) * 0x1p-24F; }

inline bool is_walk_of(int i, float result) {
  constexpr float leaves = 1 << depth;
  const float x = sample(i);
  return std::abs(result - (depth + std::floor(x * leaves) / leaves * x)) < 1e-4F;
}

struct walk {
  par::shared_ptr<const node> root;
  par::array<float> out;
  PAR_FN void operator()(int i) const { out[i] = root->at(sample(i)); }
};

/// Counts the points that fall in a circle.
template <bool ByHand>
struct darts {
  int throws;
  PAR_FN int operator()(int i) const {
    par::rng own(1, i);
    int hits = 0;
    for (int k = 0; k < throws; ++k) {
      const float x = draw(own), y = draw(own);
      hits += x * x < (1 - y) * (1 + y) ? 1 : 0;
    }
    return hits;
  }
  PAR_FN static float draw(par::rng& own) { return (ByHand ? own : par::this_rng()).template uniform<float>(); }
};

inline void random_numbers(const std::string& prefix, int points, const action& wait) {
  for (const int throws : {2, 64}) {
    const std::string work = prefix + "random points, " + std::to_string(throws) + " an index";
    if (!is_wanted(work)) continue;
    const int n = points / throws, wanted = par::sum<int>(n, darts<true>{throws});
    int hits = 0;
    const auto agrees = [&](const action& run) { return hits = 0, run(), hits == wanted; };
    contest drawing(work, points, 0, wait);
    drawing.enter("par, by hand", [&] { hits = par::sum<int>(n, darts<true>{throws}); }, agrees);
    drawing.enter("par, this_rng", [&] { hits = par::sum<int>(n, darts<false>{throws}, par::seeded(1)); }, agrees);
    drawing.run();
  }
}

}  // namespace bench::graphs
