// The five kernels of BabelStream (Deakin, Price, Martineau and McIntosh-Smith).
#pragma once

#include "programs/trial.hpp"

namespace programs::babel_stream {

constexpr double scalar = 0.4;

inline void copy(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), c = t.array(n);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { c[i] = a[i]; }); };
  t.run(2, with_par, looping(n, on([] __device__(int i, in a, out c) { c[i] = a[i]; }, a, c)));
}

inline void mul(trial& t) {
  const int n = t.size;
  const auto b = t.array(n), c = t.array(n);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { b[i] = scalar * c[i]; }); };
  t.run(2, with_par, looping(n, on([] __device__(int i, out b, in c) { b[i] = scalar * c[i]; }, b, c)));
}

inline void add(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), b = t.array(n), c = t.array(n);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { c[i] = a[i] + b[i]; }); };
  t.run(3, with_par, looping(n, on([] __device__(int i, in a, in b, out c) { c[i] = a[i] + b[i]; }, a, b, c)));
}

inline void triad(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), b = t.array(n), c = t.array(n);
  const auto with_par = [=] { par::for_each(n, [=] __device__(int i) { a[i] = b[i] + scalar * c[i]; }); };
  const auto body = [] __device__(int i, out a, in b, in c) { a[i] = b[i] + scalar * c[i]; };
  t.run(3, with_par, looping(n, on(body, a, b, c)));
}

inline void dot(trial& t) {
  const int n = t.size;
  const auto a = t.array(n), b = t.array(n);
  const auto with_par = [=, &t] { t.result = par::sum<double>(n, [=] __device__(int i) { return a[i] * b[i]; }); };
  t.run(2, with_par, summing(t, on([] __device__(int i, in a, in b) { return a[i] * b[i]; }, a, b)));
}

}  // namespace programs::babel_stream
