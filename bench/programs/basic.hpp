// From the Basic group of the RAJA Performance Suite.
#pragma once

#include "programs/trial.hpp"

namespace programs::basic {

inline void daxpy(trial& t) {
  const int n = t.size;
  const double a = 0.3;
  const auto x = t.array(n), y = t.array(n);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { y[i] += a * x[i]; }); };
  t.run(3, with_par, looping(n, on([=] __device__(int i, in x, out y) { y[i] += a * x[i]; }, x, y)));
}

/// The real roots of a x^2 + 2 b x + c, which about half of the equations have.
PAR_FN inline void solve_quadratic(double a, double b, double c, double& first, double& second) {
  const double discriminant = b * b - a * c;
  if (discriminant >= 0) {
    const double root = std::sqrt(discriminant);
    first = (-b + root) / a;
    second = (-b - root) / a;
  } else {
    first = second = 0;
  }
}

inline void if_quad(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), b = t.array(n), c = t.array(n), x1 = t.array(n), x2 = t.array(n);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) { solve_quadratic(a[i], b[i], c[i], x1[i], x2[i]); });
  };
  const auto body = []
      __device__(int i, in a, in b, in c, out x1, out x2) { solve_quadratic(a[i], b[i], c[i], x1[i], x2[i]); };
  t.run(5, with_par, looping(n, on(body, a, b, c, x1, x2)));
}

inline void muladdsub(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), b = t.array(n), product = t.array(n), sum = t.array(n), difference = t.array(n);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) {
      product[i] = a[i] * b[i];
      sum[i] = a[i] + b[i];
      difference[i] = a[i] - b[i];
    });
  };
  const auto body = [] __device__(int i, in a, in b, out product, out sum, out difference) {
    product[i] = a[i] * b[i];
    sum[i] = a[i] + b[i];
    difference[i] = a[i] - b[i];
  };
  t.run(5, with_par, looping(n, on(body, a, b, product, sum, difference)));
}

inline void nested_init(trial& t) {
  const int n = t.side(3);
  const auto a = t.array(n, n, n);
  const auto with_par = [=] {
    par::for_each(a.shape(), [=] __device__(int k, int j, int i) { a(k, j, i) = 1e-8 * i * j * k; });
  };
  const auto body = [=] __device__(int k, int j, int i, out a) { a[(k * n + j) * n + i] = 1e-8 * i * j * k; };
  t.run(1, with_par, looping(box(a.shape()), on(body, a)));
}

inline void pi_reduce(trial& t) {
  const double dx = 1.0 / t.size;
  const auto strip = [=] __device__(int i) {
    const double x = (i + 0.5) * dx;
    return 4 * dx / (1 + x * x);
  };
  t.published = 3.141592653589793;
  t.run(0, [=, &t] { t.result = par::sum<double>(t.size, strip); }, summing(t, strip));
}

inline void trap_int(trial& t) {
  const double x0 = 0.1, xp = 0.7, y = 0.2, yp = 0.9, h = 1.0 / t.size;
  const auto strip = [=] __device__(int i) {
    const double x = x0 + i * h;
    return h / std::sqrt((x - xp) * (x - xp) + (y - yp) * (y - yp));
  };
  t.run(0, [=, &t] { t.result = par::sum<double>(t.size, strip); }, summing(t, strip));
}

}  // namespace programs::basic
