// From the Polybench group of the RAJA Performance Suite.
#pragma once

#include <par/product.hpp>
#include <par/stencil.hpp>

#include "programs/trial.hpp"

namespace programs::polybench {

/// The peers go back and forth between two grids, which share a border.
template <int Rank, class Step>
auto stepping(const par::array<double, Rank>& a, const box<Rank>& inside, int steps, const Step& step) {
  const auto b = a.clone();
  return [=, kept = b, there = on(step, a, b), back = on(step, b, a)](auto peer) {
    for (int done = 0; done < steps; done += 2) {
      peer.each(inside, there);
      peer.each(inside, back);
    }
  };
}

inline void jacobi_2d(trial& t) {
  const int n = t.side(2), steps = 80;
  const auto a = t.array(n, n);
  const auto with_par = [=] {
    par::iterate<1>(a, steps, par::edge::keep, [] __device__(par::window<double, 2, 1> w) {
      return 0.2 * (w(0, 0) + w(0, -1) + w(0, 1) + w(1, 0) + w(-1, 0));
    });
  };
  const auto step = [=] __device__(int y, int x, in from, out to) {
    const int i = y * n + x;
    to[i] = 0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i + n] + from[i - n]);
  };
  const par::range inner(1, n - 1);
  t.run(2 * steps, with_par, stepping(a, box(par::ndrange(inner, inner)), steps, step));
}

PAR_FN inline double bend(double before, double here, double after) { return 0.125 * (after - 2 * here + before); }

inline void heat_3d(trial& t) {
  const int n = t.side(3), steps = 40;
  const auto a = t.array(n, n, n);
  const auto with_par = [=] {
    par::iterate<1>(a, steps, par::edge::keep, [] __device__(par::window<double, 3, 1> w) {
      const double here = w(0, 0, 0);
      return bend(w(-1, 0, 0), here, w(1, 0, 0)) + bend(w(0, -1, 0), here, w(0, 1, 0)) +
             bend(w(0, 0, -1), here, w(0, 0, 1)) + here;
    });
  };
  const auto step = [=] __device__(int z, int y, int x, in from, out to) {
    const int i = (z * n + y) * n + x;
    const double here = from[i];
    to[i] = bend(from[i - n * n], here, from[i + n * n]) + bend(from[i - n], here, from[i + n]) +
            bend(from[i - 1], here, from[i + 1]) + here;
  };
  const par::range inner(1, n - 1);
  t.run(2 * steps, with_par, stepping(a, box(par::ndrange(inner, inner, inner)), steps, step));
}

inline void fdtd_2d(trial& t) {
  const int n = t.side(2), steps = 40;
  const auto ex = t.array(n, n), ey = t.array(n, n), hz = t.array(n, n);
  const par::ndrange below_top(par::range(1, n), n), right_of_edge(n, par::range(1, n)), cells(n - 1, n - 1);
  const auto with_par = [=] {
    for (int step = 0; step < steps; ++step) {
      par::for_each(n, [=] __device__(int x) { ey(0, x) = step; });
      par::for_each(below_top, [=] __device__(int y, int x) { ey(y, x) -= 0.5 * (hz(y, x) - hz(y - 1, x)); });
      par::for_each(right_of_edge, [=] __device__(int y, int x) { ex(y, x) -= 0.5 * (hz(y, x) - hz(y, x - 1)); });
      par::for_each(cells, [=] __device__(int y, int x) {
        hz(y, x) -= 0.7 * (ex(y, x + 1) - ex(y, x) + ey(y + 1, x) - ey(y, x));
      });
    }
  };
  const auto source = [top = raw(ey)](int step) { return filling{top, static_cast<double>(step)}; };
  const auto electric = [=](int back) {
    return [=] __device__(int y, int x, out e, in hz) { e[y * n + x] -= 0.5 * (hz[y * n + x] - hz[y * n + x - back]); };
  };
  const auto magnetic = [=] __device__(int y, int x, in ex, in ey, out hz) {
    const int i = y * n + x;
    hz[i] -= 0.7 * (ex[i + 1] - ex[i] + ey[i + n] - ey[i]);
  };
  t.run(10 * steps, with_par,
        [=, down = on(electric(n), ey, hz), across = on(electric(1), ex, hz),
         curl = on(magnetic, ex, ey, hz)](auto peer) {
          for (int step = 0; step < steps; ++step) {
            peer.each(n, source(step));
            peer.each(box(below_top), down);
            peer.each(box(right_of_edge), across);
            peer.each(box(cells), curl);
          }
        });
}

inline void gemm(trial& t) {
  const int n = t.side(2);
  const double alpha = 0.62, beta = 0.5;
  const auto a = t.array(n, n), b = t.array(n, n), c = t.array(n, n);
  const par::array<double, 2> product(n, n);
  const auto with_par = [=] {
    par::product_into(product, a, b);
    par::for_each(c.shape(), [=] __device__(int i, int j) { c(i, j) = alpha * product(i, j) + beta * c(i, j); });
  };
  t.as_one_loop = [=] {
    par::for_each(c.shape(), [=] __device__(int i, int j) {
      double dot = 0;
      for (int k = 0; k < n; ++k) dot += a(i, k) * b(k, j);
      c(i, j) = alpha * dot + beta * c(i, j);
    });
  };
#ifdef __CUDACC__
  const auto element = [=] __device__(int i, int j, in a, in b, out c) {
    double dot = 0;
    for (int k = 0; k < n; ++k) dot += a[i * n + k] * b[k * n + j];
    c[i * n + j] = alpha * dot + beta * c[i * n + j];
  };
  t.run(0, with_par, looping(box(c.shape()), on(element, a, b, c)));
#else
  // With its inner loops exchanged, it vectorises.
  const auto row = [=](int i, in a, in b, out c) {
    for (int j = 0; j < n; ++j) c[i * n + j] *= beta;
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i * n + j] += alpha * a[i * n + k] * b[k * n + j];
    }
  };
  t.run(0, with_par, looping(n, on(row, a, b, c)));
#endif
}

/// A matrix times a vector, and its transpose times another.
inline void mvt(trial& t) {
  const int n = t.side(2);
  const auto a = t.array(n, n);
  const auto x1 = t.array(n), x2 = t.array(n), y1 = t.array(n), y2 = t.array(n);
  const auto with_par = [=] {
    par::sum_into(x1, par::along(1, a.shape()), [=] __device__(int i, int j) { return a(i, j) * y1[j]; });
    par::sum_into(x2, par::along(0, a.shape()), [=] __device__(int i, int j) { return a(i, j) * y2[i]; });
  };

  const par::array<int> starts(n + 1);
  par::for_each(n + 1, [=] __device__(int i) { starts[i] = i * n; });
  const auto across = on([=] __device__(int i, int k, in a, in y) { return a[k] * y[k - i * n]; }, a, y1);
  // Each band of rows has its own sums of the columns.
  const int bands = on_gpu ? 64 : par::cpu().multiprocessors();
  const par::array<double, 2> parts(bands, n);
#ifdef __CUDACC__
  const box band_space(parts.shape());
  const auto band = [=] __device__(int own, int j, in a, in y, out parts) {
    double total = 0;
    for (int i = n * own / bands; i < n * (own + 1) / bands; ++i) total += a[i * n + j] * y[i];
    parts[own * n + j] = total;
  };
#else
  const int band_space = bands;
  const auto band = [=](int own, in a, in y, out parts) {
    for (int j = 0; j < n; ++j) parts[own * n + j] = 0;
    for (int i = n * own / bands; i < n * (own + 1) / bands; ++i) {
      for (int j = 0; j < n; ++j) parts[own * n + j] += a[i * n + j] * y[i];
    }
  };
#endif
  const auto join = [=] __device__(int j, in parts, out x) {
    double total = 0;
    for (int own = 0; own < bands; ++own) total += parts[own * n + j];
    x[j] = total;
  };
  t.run(2, with_par,
        [=, rows = raw(x1), offsets = raw(starts), down = on(band, a, y2, parts),
         joined = on(join, parts, x2)](auto peer) {
          peer.sum_rows(rows, n, offsets, across);
          peer.each(band_space, down);
          peer.each(n, joined);
        });
}

}  // namespace programs::polybench
