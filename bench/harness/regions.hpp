// The solver and the searches that the benchmarks of regions and jobs share, as par runs them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <par/par.hpp>
#include <vector>

#include "harness/contest.hpp"

namespace bench::regions {

inline constexpr int solver_steps = 100;

/// One row of an implicit step of heat on a square grid, whose side is a power of two.
template <class Values>
PAR_FN double heat_row(const Values& p, int i, int side) {
  const int x = i & (side - 1);
  return 4.01 * p[i] - (x > 0 ? p[i - 1] : 0) - (x + 1 < side ? p[i + 1] : 0) - (i >= side ? p[i - side] : 0) -
         (i < side * (side - 1) ? p[i + side] : 0);
}

PAR_FN inline double right_side(int i) { return 1 + i % 7; }

/// It returns the squared residual.
struct solver {
  explicit solver(int side) : side(side), x(side * side), r(side * side), p(side * side), q(side * side) {}

  PAR_FN double operator()(par::team all) const {
    const int n = side * side;
    double now = all.sum<double>(n, [*this](int i) { return x[i] = 0, r[i] = p[i] = right_side(i), r[i] * r[i]; });
    for (int step = 0; step < solver_steps; ++step) {
      const double alpha = now / all.sum<double>(n, [*this](int i) { return (q[i] = heat_row(p, i, side)) * p[i]; });
      const double next =
          all.sum<double>(n, [*this, alpha](int i) { return x[i] += alpha * p[i], r[i] -= alpha * q[i], r[i] * r[i]; });
      all.for_each(n, [*this, beta = next / now](int i) { p[i] = r[i] + beta * p[i]; });
      now = next;
    }
    return now;
  }

  int side;
  par::array<double> x, r, p, q;
};

/// Passes a run that leaves in `residual` nearly what par's solver gives.
inline checker agrees_with(const solver& with_par, double& residual) {
  return [&residual, wanted = par::region<double>(with_par)](const action& run) {
    return residual = 0, run(), std::abs(residual / wanted - 1) < 1e-3;
  };
}

inline constexpr int grid_side = 2048;

/// Calls `visit(neighbour)`.
template <class Visit>
PAR_FN void around_cell(int cell, const Visit& visit) {
  const int y = cell / grid_side, x = cell % grid_side;
  if (x > 0) visit(cell - 1);
  if (x + 1 < grid_side) visit(cell + 1);
  if (y > 0) visit(cell - grid_side);
  if (y + 1 < grid_side) visit(cell + grid_side);
}

/// Every version looks before it swaps on the CPU, where a swap that fails is slow.
PAR_FN inline bool claim(int& depth, int next) {
  return (PAR_DETAIL_DEVICE_PASS || par::atomic_load(depth) < 0) && par::atomic_cas(depth, -1, next) == -1;
}

struct grid_search {
  par::array<int> depth{par::ndrange(grid_side * grid_side)};

  PAR_FN void operator()(int cell, par::appender<int> more) const {
    const int next = par::atomic_load(depth[cell]) + 1;
    around_cell(cell, [&](int other) {
      if (claim(depth[other], next)) more.push_back(other);
    });
  }
};

/// 2^21 vertices and 2^26 directed edges. A vertex's share of them falls with its rank to the power of 0.6.
struct power_law_graph {
  static constexpr int vertices = 1 << 21, source = 12345;

  power_law_graph() : offsets(vertices + 1), targets(32 * vertices) {
    const auto for_each_edge = [](const auto& visit) {
      par::rng random(1);
      const auto draw = [&] {
        const double u = random.uniform();
        return static_cast<int>(static_cast<std::uint32_t>(vertices * u * u * std::sqrt(u)) * 2654435761U % vertices);
      };
      for (int edge = 0; edge < 16 * vertices; ++edge) {
        const int one = draw(), other = draw();
        visit(one, other), visit(other, one);
      }
    };
    for_each_edge([&](int from, int /*to*/) { ++offsets[from]; });
    for (int vertex = 0; vertex < vertices; ++vertex) offsets[vertex + 1] += offsets[vertex];
    for_each_edge([&](int from, int to) { targets[--offsets[from]] = to; });
  }

  /// Calls `visit(neighbour)`.
  auto neighbours() const {
    return [offsets = offsets.data(), targets = targets.data()](int vertex, const auto& visit) {
      for (int edge = offsets[vertex], end = offsets[vertex + 1]; edge < end; ++edge) visit(targets[edge]);
    };
  }

  std::vector<int> offsets, targets;
};

struct graph_search {
  explicit graph_search(const power_law_graph& graph)
      : offsets(par::array(graph.offsets)), targets(par::array(graph.targets)), depth(graph.vertices) {}

  PAR_FN void operator()(par::team t, int vertex, par::appender<int> more) const {
    const int next = par::atomic_load(depth[vertex]) + 1;
    t.for_each(par::range(offsets[vertex], offsets[vertex + 1]), [*this, more, next](int edge) {
      const int other = targets[edge];
      if (par::atomic_load(depth[other]) < 0 && par::atomic_cas(depth[other], -1, next) == -1) more.push_back(other);
    });
  }

  par::array<const int> offsets, targets;
  par::array<int> depth;
};

inline void begin_search(const par::array<int>& depth, int source) {
  depth.fill(-1), depth.slice(source, source + 1).fill(0);
}

/// `neighbours(vertex, visit)` is the graph.
template <class Neighbours>
void search_serially(std::vector<int>& depth, int source, const Neighbours& neighbours) {
  std::ranges::fill(depth, -1);
  depth[source] = 0;
  std::vector<int> queue{source};
  queue.reserve(depth.size());
  for (std::size_t at = 0; at < queue.size(); ++at) {
    neighbours(queue[at], [&, next = depth[queue[at]] + 1](int other) {
      if (depth[other] < 0) depth[other] = next, queue.push_back(other);
    });
  }
}

}  // namespace bench::regions
