// Threads that meet at barriers become a region. The matrix is a struct of arrays.
#pragma once

#include <barrier>
#include <numeric>
#include <par/par.hpp>
#include <vector>

#include "threads.hpp"

using values = std::vector<double>;
constexpr double tolerance = 1e-20;
constexpr int most_steps = 1000;

/// Compressed rows.
struct host_matrix {
  std::vector<int> row_start, column;
  values value;

  double row_times(int row, const values& x) const {
    double total = 0;
    for (int at = row_start[row]; at < row_start[row + 1]; ++at) total += value[at] * x[column[at]];
    return total;
  }
};

struct par_matrix {
  par::array<const int> row_start, column;
  par::array<const double> value;

  PAR_FN double row_times(int row, const par::array<double>& x) const {
    double total = 0;
    for (int at = row_start[row]; at < row_start[row + 1]; ++at) total += value[at] * x[column[at]];
    return total;
  }
};

/// One implicit step of heat on a square grid.
inline host_matrix heat_matrix(int side) {
  host_matrix a{{0}, {}, {}};
  for (int row = 0; row < side * side; ++row) {
    const int x = row % side;
    for (const int column : {row - side, x > 0 ? row - 1 : -1, row, x + 1 < side ? row + 1 : -1, row + side}) {
      if (column < 0 || column >= side * side) continue;
      a.column.push_back(column);
      a.value.push_back(column == row ? 4.1 : -1);
    }
    a.row_start.push_back(static_cast<int>(a.column.size()));
  }
  return a;
}

inline values solve_with_threads(const host_matrix& a, const values& b) {
  values x(b.size()), r = b, p = b, q(b.size()), parts(thread_count());
  double total = 0;
  std::barrier meeting(thread_count(), [&]() noexcept { total = std::accumulate(parts.begin(), parts.end(), 0.0); });
  in_chunks(static_cast<int>(b.size()), [&](int thread, int begin, int end) {
    const auto sum = [&](const auto& term) {
      double own = 0;
      for (int i = begin; i < end; ++i) own += term(i);
      parts[thread] = own;
      meeting.arrive_and_wait();
      return total;
    };
    double residual = sum([&](int i) { return r[i] * r[i]; });
    const double enough = tolerance * residual;
    for (int step = 0; step < most_steps && residual > enough; ++step) {
      const double alpha = residual / sum([&](int i) { return (q[i] = a.row_times(i, p)) * p[i]; });
      const double next = sum([&](int i) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        return r[i] * r[i];
      });
      const double beta = next / residual;
      for (int i = begin; i < end; ++i) p[i] = r[i] + beta * p[i];
      meeting.arrive_and_wait();
      residual = next;
    }
  });
  return x;
}

inline values solve_with_par(const par_matrix& a, const values& b) {
  const auto n = static_cast<int>(b.size());
  const par::array<double> x(n), r(b), p(b), q(n);
  par::region([=] __device__(par::team all) {
    double residual = all.sum<double>(n, [=](int i) { return r[i] * r[i]; });
    const double enough = tolerance * residual;
    for (int step = 0; step < most_steps && residual > enough; ++step) {
      const double alpha = residual / all.sum<double>(n, [=](int i) { return (q[i] = a.row_times(i, p)) * p[i]; });
      const double next = all.sum<double>(n, [=](int i) {
        x[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        return r[i] * r[i];
      });
      const double beta = next / residual;
      all.for_each(n, [=](int i) { p[i] = r[i] + beta * p[i]; });
      residual = next;
    }
  });
  return x.to_vector();
}
