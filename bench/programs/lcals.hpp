// From the Lcals group of the RAJA Performance Suite, which descends from the Livermore loops.
#pragma once

#include <par/math.hpp>

#include "programs/trial.hpp"

namespace programs::lcals {

constexpr double q = 0.3, r = 0.5, s = 0.7;

template <class Values>
PAR_FN double state_at(int i, const Values& u, double y, double z) {
  return u[i] + r * (z + r * y) +
         s * (u[i + 3] + r * (u[i + 2] + r * u[i + 1]) + s * (u[i + 6] + q * (u[i + 5] + q * u[i + 4])));
}

inline void eos(trial& t) {
  const int n = t.size;
  const auto x = t.array(n), y = t.array(n), z = t.array(n), u = t.array(n + 6);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { x[i] = state_at(i, u, y[i], z[i]); }); };
  const auto body = [] __device__(int i, out x, in y, in z, in u) { x[i] = state_at(i, &u[0], y[i], z[i]); };
  t.run(4, with_par, looping(n, on(body, x, y, z, u)));
}

inline void first_diff(trial& t) {
  const int n = t.size;
  const auto x = t.array(n), y = t.array(n + 1);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { x[i] = y[i + 1] - y[i]; }); };
  t.run(2, with_par, looping(n, on([] __device__(int i, out x, in y) { x[i] = y[i + 1] - y[i]; }, x, y)));
}

inline void hydro_1d(trial& t) {
  const int n = t.size;
  const auto x = t.array(n), y = t.array(n), z = t.array(n + 11);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) { x[i] = q + y[i] * (r * z[i + 10] + s * z[i + 11]); });
  };
  const auto body = [] __device__(int i, out x, in y, in z) { x[i] = q + y[i] * (r * z[i + 10] + s * z[i + 11]); };
  t.run(3, with_par, looping(n, on(body, x, y, z)));
}

inline void planckian(trial& t) {
  const int n = t.size;
  const auto x = t.array(n), y = t.array(n), u = t.array(n), v = t.array(n), w = t.array(n);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) {
      y[i] = u[i] / v[i];
      w[i] = x[i] / (par::exp(y[i]) - 1);
    });
  };
  const auto body = [] __device__(int i, in x, out y, in u, in v, out w) {
    y[i] = u[i] / v[i];
    w[i] = x[i] / (std::exp(y[i]) - 1);
  };
  t.run(5, with_par, looping(n, on(body, x, y, u, v, w)));
}

inline void tridiag_elim(trial& t) {
  const int n = t.size;
  const auto next = t.array(n), x = t.array(n), y = t.array(n), z = t.array(n);
  const auto with_par = [=] {
    par::for_each(par::range(1, n), [=] __device__(int i) { next[i] = z[i] * (y[i] - x[i - 1]); });
  };
  const auto body = [] __device__(int i, out next, in x, in y, in z) {
    if (i > 0) next[i] = z[i] * (y[i] - x[i - 1]);
  };
  const auto shifted = [] __device__(int i, out next, in x, in y, in z) { next[i + 1] = z[i + 1] * (y[i + 1] - x[i]); };
  // A GPU wants its warps aligned, and a CPU wants no branch.
  if (on_gpu) return t.run(4, with_par, looping(n, on(body, next, x, y, z)));
  t.run(4, with_par, looping(n - 1, on(shifted, next, x, y, z)));
}

}  // namespace programs::lcals
