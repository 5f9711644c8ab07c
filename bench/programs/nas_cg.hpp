// NAS CG: an eigenvalue of a random sparse matrix, by inverse iteration with conjugate gradients.
#pragma once

#include <algorithm>
#include <bit>
#include <map>

#include "programs/nas_random.hpp"
#include "programs/trial.hpp"

namespace programs::nas_cg {

struct problem {
  int rows, nonzeros, iterations;
  double shift, zeta;
};
constexpr problem class_a{14'000, 11, 15, 20, 17.130235054029}, class_b{75'000, 13, 75, 60, 22.712745482631};
constexpr int solver_steps = 25;

struct matrix {
  par::array<const int> start, column;
  par::array<const double> value;
};

/// The weighted outer products of random sparse vectors, plus a multiple of the identity.
inline matrix make_matrix(const problem& posed) {
  constexpr double least_weight = 0.1;
  const int n = posed.rows;
  nas_random random;
  random.next();
  std::vector<std::map<int, double>> rows(n);
  for (int i = 0; i < n; ++i) {
    std::map<int, double> sparse;
    while (std::ssize(sparse) < posed.nonzeros) {
      const double value = random.next();
      const auto place = static_cast<int>(random.next() * std::bit_ceil(static_cast<unsigned>(n)));
      if (place < n) sparse.try_emplace(place, value);
    }
    sparse[i] = 0.5;
    const double weight = std::pow(least_weight, static_cast<double>(i) / n);
    for (const auto& [row, left] : sparse) {
      for (const auto& [column, right] : sparse) rows[row][column] += weight * left * right;
    }
    rows[i][i] += least_weight - posed.shift;
  }

  std::vector<int> start{0}, columns;
  std::vector<double> values;
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) columns.push_back(column), values.push_back(value);
    start.push_back(static_cast<int>(columns.size()));
  }
  return {par::array(start), par::array(columns), par::array(values)};
}

struct vectors {
  explicit vectors(int n) : x(n), z(n), p(n), q(n), r(n) {}
  par::array<double> x, z, p, q, r;
  /// They stay on the device. The residual's square is in `rho` and `next` by turns.
  par::array<double> rho{0.0}, next{0.0}, curvature{0.0};
};

inline double zeta_with_par(const problem& posed, const matrix& a, const vectors& v) {
  const int n = posed.rows;
  const auto column = a.column;
  const auto value = a.value;
  const auto x = v.x, z = v.z, p = v.p, q = v.q, r = v.r, curvature = v.curvature;
  auto rho = v.rho, next = v.next;
  const auto multiply = [&](const par::array<double>& by) {
    par::sum_into(q, par::segments(a.start), [=] __device__(int, int k) { return value[k] * by[column[k]]; });
  };
  double zeta = 0;
  x.fill(1);
  for (int iteration = 0; iteration < posed.iterations; ++iteration) {
    par::sum_into(rho, n, [=] __device__(int i) {
      z[i] = 0;
      p[i] = r[i] = x[i];
      return x[i] * x[i];
    });
    for (int step = 0; step < solver_steps; ++step, std::swap(rho, next)) {
      multiply(p);
      par::sum_into(curvature, n, [=] __device__(int i) { return p[i] * q[i]; });
      par::sum_into(next, n, [=] __device__(int i) {
        const double alpha = rho[0] / curvature[0];
        z[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        return r[i] * r[i];
      });
      par::for_each(n, [=] __device__(int i) { p[i] = r[i] + next[0] / rho[0] * p[i]; });
    }
    multiply(z);
    par::sum_into(next, n, [=] __device__(int i) { return (x[i] - q[i]) * (x[i] - q[i]); });
    par::sum_into(rho, n, [=] __device__(int i) { return z[i] * z[i]; });
    zeta = posed.shift + 1 / par::sum<double>(n, [=] __device__(int i) { return x[i] * z[i]; });
    par::for_each(n, [=] __device__(int i) { x[i] = z[i] / std::sqrt(rho[0]); });
  }
  return zeta;
}

inline void solve(trial& t, const problem& posed) {
  const matrix a = make_matrix(posed);
  const vectors v(posed.rows);
  const auto product = [] __device__(int, int k, indices column, in value, in by) { return value[k] * by[column[k]]; };
  const auto dot = [] __device__(int i, in left, in right) { return left[i] * right[i]; };
  const auto begin = [] __device__(int i, in x, out z, out p, out r) {
    z[i] = 0;
    p[i] = r[i] = x[i];
    return x[i] * x[i];
  };
  const auto descend = [] __device__(int i, in rho, in curvature, in p, in q, out z, out r) {
    const double alpha = *rho / *curvature;
    z[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    return r[i] * r[i];
  };
  const auto turn = [] __device__(int i, in next, in rho, in r, out p) { p[i] = r[i] + *next / *rho * p[i]; };
  const auto miss = [] __device__(int i, in x, in q) { return (x[i] - q[i]) * (x[i] - q[i]); };
  const auto normalise = [] __device__(int i, in square, in z, out x) { x[i] = z[i] / std::sqrt(*square); };

  const auto with_peer = [&, column = raw(a.column), start = raw(a.start), value = raw(a.value), x = raw(v.x),
                          z = raw(v.z), p = raw(v.p), q = raw(v.q), r = raw(v.r), curvature = raw(v.curvature),
                          squares = std::pair(raw(v.rho), raw(v.next))](auto peer) {
    const int n = posed.rows;
    auto [rho, next] = squares;
    peer.each(n, filling{x, 1});
    for (int iteration = 0; iteration < posed.iterations; ++iteration) {
      peer.sum_into(rho, n, on(begin, x, z, p, r));
      for (int step = 0; step < solver_steps; ++step, std::swap(rho, next)) {
        peer.sum_rows(q, n, start, on(product, column, value, p));
        peer.sum_into(curvature, n, on(dot, p, q));
        peer.sum_into(next, n, on(descend, rho, curvature, p, q, z, r));
        peer.each(n, on(turn, next, rho, r, p));
      }
      peer.sum_rows(q, n, start, on(product, column, value, z));
      peer.sum_into(next, n, on(miss, x, q));
      peer.sum_into(rho, n, on(dot, z, z));
      peer.sum_into(curvature, n, on(dot, x, z));
      t.result = posed.shift + 1 / fetch(curvature);
      peer.each(n, on(normalise, rho, z, x));
    }
  };
  t.published = posed.zeta;
  const double products = posed.iterations * (solver_steps + 1);
  const vectors own(posed.rows);
  t.run(
      1.5 * products * static_cast<double>(a.value.size()) / t.size, [&] { t.result = zeta_with_par(posed, a, own); },
      with_peer);
}

}  // namespace programs::nas_cg
