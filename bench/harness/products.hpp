// The operands that the benchmarks of products share. Small whole numbers keep every sum exact.
#pragma once

#include <par/par.hpp>
#include <par/product.hpp>

#include "harness/contest.hpp"

namespace bench::products {

template <class T>
struct fill_table {
  par::view<T> all;
  int seed;
  PAR_FN void operator()(int i) const { all[i] = static_cast<T>(par::rng(seed, i).below(5) - 2); }
};

template <class T>
par::array<T, 3> random_batch(int batch, int rows, int columns, int seed) {
  const par::array<T, 3> made(batch, rows, columns);
  par::for_each(made.size(), fill_table<T>{made.flat(), seed});
  return made;
}

/// Checks the first and the last result.
template <class T, class Step>
checker has_corners(const par::view<T, 3>& out, const par::view<T, 3>& a, const par::view<T, 3>& b, T identity,
                    Step step) {
  return [=](const action& run) {
    out.fill(-7), run();
    for (const int corner : {0, 1}) {
      const par::index_t z = corner * (out.extent(0) - 1), y = corner * (out.extent(1) - 1),
                         x = corner * (out.extent(2) - 1);
      const std::vector<T> left = a.row(z).row(y).to_vector(), right = b.row(z).column(x).to_vector();
      T total = identity;
      for (std::size_t k = 0; k < left.size(); ++k) total = step(total, left[k], right[k]);
      if (out.get(z, y, x) != total) return false;
    }
    return true;
  };
}

inline constexpr auto multiply_add = [](auto total, auto p, auto q) { return total + p * q; };

}  // namespace bench::products
