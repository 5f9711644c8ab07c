// NAS MG: V-cycles of multigrid for Poisson's equation, on a periodic cube.
#pragma once

#include <algorithm>
#include <numeric>
#include <par/stencil.hpp>

#include "programs/nas_random.hpp"
#include "programs/trial.hpp"

namespace programs::nas_mg {

struct smoother {
  double centre, face, edge;
};

struct problem {
  int side, cycles;
  smoother weights;
  double norm;
};
constexpr problem class_a{256, 4, {-3.0 / 8, 1.0 / 32, -1.0 / 64}, 0.2433365309069e-5};
constexpr problem class_b{256, 20, {-3.0 / 17, 1.0 / 33, -1.0 / 61}, 0.1800564401355e-5};

// In these, `at(dz, dy, dx)` gives a neighbour.

template <class At>
PAR_DETAIL_INLINE PAR_FN double faces(const At& at) {
  return at(0, 0, -1) + at(0, 0, 1) + at(0, -1, 0) + at(0, 1, 0) + at(-1, 0, 0) + at(1, 0, 0);
}

template <class At>
PAR_DETAIL_INLINE PAR_FN double edges(const At& at) {
  return (at(0, -1, -1) + at(0, 1, -1) + at(-1, 0, -1) + at(1, 0, -1)) +
         (at(0, -1, 1) + at(0, 1, 1) + at(-1, 0, 1) + at(1, 0, 1)) +
         (at(-1, -1, 0) + at(-1, 1, 0) + at(1, -1, 0) + at(1, 1, 0));
}

template <class At>
PAR_DETAIL_INLINE PAR_FN double corners(const At& at) {
  return (at(-1, -1, -1) + at(-1, 1, -1) + at(1, -1, -1) + at(1, 1, -1)) +
         (at(-1, -1, 1) + at(-1, 1, 1) + at(1, -1, 1) + at(1, 1, 1));
}

template <class At>
PAR_DETAIL_INLINE PAR_FN double laplacian(const At& at) {
  return -8.0 / 3 * at(0, 0, 0) + 1.0 / 6 * edges(at) + 1.0 / 12 * corners(at);
}

template <class At>
PAR_DETAIL_INLINE PAR_FN double smoothed(const smoother& weights, const At& at) {
  return weights.centre * at(0, 0, 0) + weights.face * faces(at) + weights.edge * edges(at);
}

template <class At>
PAR_DETAIL_INLINE PAR_FN double restricted(const At& at) {
  return at(0, 0, 0) / 2 + faces(at) / 4 + edges(at) / 8 + corners(at) / 16;
}

/// Calls `add(dz, dy, dx, value)` for the eight fine cells of a coarse one. The last lies on it, the rest before it.
template <class At, class Add>
PAR_DETAIL_INLINE PAR_FN void interpolate(const At& at, const Add& add) {
  const auto row = [&](int dz, int dy, double before, double here) {
    add(dz, dy, 0, (before + here) / 2);
    add(dz, dy, 1, here);
  };
  const auto over_y = [&](int dz, int dx) { return (at(dz, -1, dx) + at(dz, 0, dx)) / 2; };
  const auto over_z = [&](int dx) { return (at(-1, 0, dx) + at(0, 0, dx)) / 2; };
  row(0, 0, (over_y(-1, -1) + over_y(0, -1)) / 2, (over_y(-1, 0) + over_y(0, 0)) / 2);
  row(0, 1, over_z(-1), over_z(0));
  row(1, 0, over_y(0, -1), over_y(0, 0));
  row(1, 1, at(0, 0, -1), at(0, 0, 0));
}

using grid = par::array<double, 3>;

/// 1 at the ten largest of random numbers, and -1 at the ten smallest, inside a border of that width.
inline grid charges(int n, int border) {
  constexpr int count = 10;
  std::vector<double> values(std::size_t{1} * n * n * n);
  std::ranges::generate(values, [random = nas_random()]() mutable { return random.next(); });
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const grid all(n + 2 * border, n + 2 * border, n + 2 * border);
  for (const double sign : {1, -1}) {
    std::ranges::partial_sort(order, order.begin() + count, {}, [&](int i) { return -sign * values[i]; });
    for (int k = 0; k < count; ++k)
      all(order[k] / (n * n) + border, order[k] / n % n + border, order[k] % n + border) = sign;
  }
  return all;
}

/// Level 0 is the finest. `Solver` has the five operators, and the norm of the residual.
template <class Solver>
double run_cycles(const problem& posed, Solver&& solver) {
  const int coarsest = std::countr_zero(static_cast<unsigned>(posed.side)) - 1;
  solver.clear(0);
  solver.find_residual(0);
  for (int cycle = 0; cycle < posed.cycles; ++cycle) {
    for (int level = 1; level <= coarsest; ++level) solver.restrict_to(level);
    for (int level = coarsest; level >= 0; --level) {
      if (level > 0) solver.clear(level);
      if (level < coarsest) {
        solver.interpolate_to(level);
        solver.find_residual(level);
      }
      solver.smooth(level);
    }
    solver.find_residual(0);
  }
  return std::sqrt(solver.squared_residual() / std::pow(posed.side, 3));
}

struct with_par {
  struct level {
    grid u, r, spare;
  };

  explicit with_par(const problem& posed) : weights(posed.weights), v(charges(posed.side, 0)) {
    for (int n = posed.side; n > 1; n /= 2) levels.push_back({grid(n, n, n), grid(n, n, n), grid(n, n, n)});
  }

  void clear(int k) { levels[k].u.fill(0); }

  void find_residual(int k) {
    if (k > 0) std::swap(levels[k].r, levels[k].spare);
    const grid source = k == 0 ? v : levels[k].spare;
    par::stencil<1>(levels[k].u, levels[k].r, par::edge::wrap, [=] __device__(par::window<double, 3, 1> w) {
      return source(w.index(0), w.index(1), w.index(2)) - laplacian(w);
    });
  }

  void smooth(int k) {
    const grid u = levels[k].u;
    const smoother own = weights;
    par::stencil<1>(levels[k].r, levels[k].spare, par::edge::wrap, [=] __device__(par::window<double, 3, 1> w) {
      return u(w.index(0), w.index(1), w.index(2)) + smoothed(own, w);
    });
    std::swap(levels[k].u, levels[k].spare);
  }

  void restrict_to(int k) {
    const grid fine = levels[k - 1].r, coarse = levels[k].r;
    const int last = static_cast<int>(fine.extent(0)) - 1;
    par::for_each(coarse.shape(), [=] __device__(int z, int y, int x) {
      coarse(z, y, x) = restricted([&](int dz, int dy, int dx) {
        return fine((2 * z + 1 + dz) & last, (2 * y + 1 + dy) & last, (2 * x + 1 + dx) & last);
      });
    });
  }

  void interpolate_to(int k) {
    const grid fine = levels[k].u, coarse = levels[k + 1].u;
    const int last = static_cast<int>(coarse.extent(0)) - 1;
    par::for_each(coarse.shape(), [=] __device__(int z, int y, int x) {
      interpolate([&](int dz, int dy, int dx) { return coarse((z + dz) & last, (y + dy) & last, (x + dx) & last); },
                  [&](int dz, int dy, int dx, double value) { fine(2 * z + dz, 2 * y + dy, 2 * x + dx) += value; });
    });
  }

  double squared_residual() {
    const auto r = levels[0].r.flat();
    return par::sum<double>(r.size(), [=] __device__(int i) { return r[i] * r[i]; });
  }

  smoother weights;
  grid v;
  std::vector<level> levels;
};

/// A cube with a border, which holds the cells of the opposite side.
struct padded {
  double* values;
  int n;

  PAR_FN int width() const { return n + 2; }
  PAR_FN double* cell(int z, int y, int x) const { return values + (z * width() + y) * width() + x; }
  box<3> inside() const { return box(par::ndrange(par::range(1, n + 1), par::range(1, n + 1), par::range(1, n + 1))); }
};

struct around {
  const double* centre;
  int width;
  PAR_FN double operator()(int dz, int dy, int dx) const { return centre[(dz * width + dy) * width + dx]; }
};

struct peers_grids {
  explicit peers_grids(const problem& posed) {
    const auto keep = [&](const grid& each) {
      return kept.push_back(each), padded{raw(each), static_cast<int>(each.extent(0)) - 2};
    };
    v = keep(charges(posed.side, 1));
    for (int n = posed.side; n > 1; n /= 2) {
      u.push_back(keep(grid(n + 2, n + 2, n + 2)));
      r.push_back(keep(grid(n + 2, n + 2, n + 2)));
    }
    total = keep(grid(1, 1, 1)).values;
  }

  std::vector<grid> kept;
  padded v{};
  std::vector<padded> u, r;
  double* total;
};

template <class Peer>
struct with_peer {
  void clear(int k) const { Peer::each(g.u[k].width() * g.u[k].width() * g.u[k].width(), filling{g.u[k].values, 0}); }

  void wrap(padded a) const {
    Peer::each(box(par::ndrange(a.width(), a.width())), [=] __device__(int i, int j) {
      const int n = a.n, from_i = (i + n - 1) % n + 1, from_j = (j + n - 1) % n + 1;
      *a.cell(0, i, j) = *a.cell(n, from_i, from_j);
      *a.cell(n + 1, i, j) = *a.cell(1, from_i, from_j);
      if (i != from_i) return;
      *a.cell(i, 0, j) = *a.cell(i, n, from_j);
      *a.cell(i, n + 1, j) = *a.cell(i, 1, from_j);
      if (j != from_j) return;
      *a.cell(i, j, 0) = *a.cell(i, j, n);
      *a.cell(i, j, n + 1) = *a.cell(i, j, 1);
    });
  }

  void find_residual(int k) const {
    const padded u = g.u[k], r = g.r[k], source = k == 0 ? g.v : r;
    const int w = r.width();
    const auto body = [=] __device__(int z, int y, int x, in u, const double* source, double* r) {
      const int i = (z * w + y) * w + x;
      r[i] = source[i] - laplacian(around{u + i, w});
    };
    Peer::each(r.inside(), on(body, u.values, source.values, r.values));
    wrap(r);
  }

  void smooth(int k) const {
    const int w = g.u[k].width();
    const smoother own = weights;
    const auto body = [=] __device__(int z, int y, int x, in r, out u) {
      const int i = (z * w + y) * w + x;
      u[i] += smoothed(own, around{r + i, w});
    };
    Peer::each(g.u[k].inside(), on(body, g.r[k].values, g.u[k].values));
    wrap(g.u[k]);
  }

  void restrict_to(int k) const {
    const int wide = g.r[k - 1].width(), w = g.r[k].width();
    const auto body = [=] __device__(int z, int y, int x, in fine, out coarse) {
      coarse[(z * w + y) * w + x] = restricted(around{fine + 2 * ((z * wide + y) * wide + x), wide});
    };
    Peer::each(g.r[k].inside(), on(body, g.r[k - 1].values, g.r[k].values));
    wrap(g.r[k]);
  }

  void interpolate_to(int k) const {
    const int wide = g.u[k].width(), w = g.u[k + 1].width();
    const auto body = [=] __device__(int z, int y, int x, in coarse, out fine) {
      double* const first = fine + ((2 * z - 1) * wide + 2 * y - 1) * wide + 2 * x - 1;
      interpolate(around{coarse + (z * w + y) * w + x, w},
                  [&](int dz, int dy, int dx, double value) { first[(dz * wide + dy) * wide + dx] += value; });
    };
    Peer::each(g.u[k + 1].inside(), on(body, g.u[k + 1].values, g.u[k].values));
    wrap(g.u[k]);
  }

  double squared_residual() const {
    const padded r = g.r[0];
    const int bits = std::countr_zero(static_cast<unsigned>(r.n)), last = r.n - 1;
    Peer::sum_into(g.total, r.n * r.n * r.n, [=] __device__(int i) {
      const double value = *r.cell((i >> 2 * bits) + 1, (i >> bits & last) + 1, (i & last) + 1);
      return value * value;
    });
    return fetch(g.total);
  }

  const peers_grids& g;
  smoother weights;
};

inline void solve(trial& t, const problem& posed) {
  with_par own(posed);
  const peers_grids theirs(posed);
  t.published = posed.norm;
  t.tolerance = 1e-8;
  // In a cycle, the finest level has two residuals, a smoothing, and a transfer each way.
  const double passes = (3 + 3 + 3 + 1 + 2) * posed.cycles;
  t.run(
      passes, [&] { t.result = run_cycles(posed, own); },
      [&](auto peer) { t.result = run_cycles(posed, with_peer<decltype(peer)>{theirs, posed.weights}); });
}

}  // namespace programs::nas_mg
