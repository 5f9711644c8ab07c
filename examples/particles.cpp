// A vector of particles for each cell becomes par::group_by. Each particle counts its neighbours in the nine cells
// around it.
//   particles [count]
#include <algorithm>
#include <cmath>
#include <iostream>
#include <par/algorithms.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

struct particle {
  int x, y;
};

/// Also the side of a cell.
constexpr int reach = 1000;

PAR_FN int cell_of(particle p, int side) { return p.y / reach * side + p.x / reach; }

/// The particles of a cell are `members[k]`, for `offsets[cell] <= k < offsets[cell + 1]`.
template <class Particles, class Indices>
PAR_FN int neighbours_of(particle p, int side, const Particles& all, const Indices& offsets, const Indices& members) {
  const int left = std::max(p.x / reach - 1, 0), right = std::min(p.x / reach + 2, side);
  int count = -1;
  for (int row = std::max(p.y / reach - 1, 0); row < std::min(p.y / reach + 2, side); ++row) {
    for (auto k = offsets[row * side + left]; k < offsets[row * side + right]; ++k) {
      const int dx = all[members[k]].x - p.x, dy = all[members[k]].y - p.y;
      count += dx * dx + dy * dy < reach * reach ? 1 : 0;
    }
  }
  return count;
}

std::vector<int> count_with_threads(const std::vector<particle>& all, int side) {
  const auto n = static_cast<int>(all.size());
  std::vector<int> offsets(side * side + 1), members(n), counts(n);
  for (const particle p : all) ++offsets[cell_of(p, side)];
  for (int cell = 0; cell < side * side; ++cell) offsets[cell + 1] += offsets[cell];
  for (int i = 0; i < n; ++i) members[--offsets[cell_of(all[i], side)]] = i;
  in_chunks(n, [&](int /*thread*/, int begin, int end) {
    for (int k = begin; k < end; ++k)
      counts[members[k]] = neighbours_of(all[members[k]], side, all.data(), offsets.data(), members.data());
  });
  return counts;
}

std::vector<int> count_with_par(const par::array<const particle>& all, int side) {
  const par::array<int> cell(all.size()), counts(all.size());
  par::for_each(all.size(), [=] __device__(int i) { cell[i] = cell_of(all[i], side); });
  const par::groups cells = par::group_by(cell, side * side);
  par::for_each(all.size(), [=] __device__(int k) {
    counts[cells.items[k]] = neighbours_of(all[cells.items[k]], side, all, cells.offsets, cells.items);
  });
  return counts.to_vector();
}

int main(int argc, char** argv) {
  const int n = number_argument(argc, argv, 1, "the number of particles", 2'000'000);
  return verdict_of([&] {
    const int side = static_cast<int>(std::sqrt(n / 8.0)) + 1;
    std::vector<particle> all(n);
    par::rng random(1);
    for (particle& p : all) p = {random.below(side * reach), random.below(side * reach)};
    std::vector<int> threaded, ported;
    std::cout << n << " particles in " << side * side << " cells, copies included\n";
    time_both([&] { threaded = count_with_threads(all, side); },
              [&] { ported = count_with_par(par::array(all), side); });
    return threaded == ported;
  });
}
