// The bodies that only the CPU's benchmark runs, and the peer that is built for the machine.
#pragma once

#include <cmath>
#include <par/math.hpp>

#include "harness/problem.hpp"

namespace bench {

/// The pull on each of 4,096 bodies in a plane, from all the others.
struct n_body : body_traits<1, 0> {
  void operator()(int i, const auto& x, const auto& y, const auto& pull) const {
    float total = 0;
    for (int j = 0; j < 4096; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], near = 1 / std::sqrt(dx * dx + dy * dy + 0.01F);
      total += std::abs(dx) * near * near * near;
    }
    pull[i] = total;
  }
};

/// The distance along a ray to a sphere, or -1.
struct ray_to_sphere : body_traits<1, 0> {
  void operator()(int i, const auto& across, const auto& up, const auto& distance) const {
    const float x = across[i] * 0x1p-7F, y = up[i] * 0x1p-7F, square = x * x + y * y + 1,
                half = 3 + 0.2F * x + 0.1F * y;
    const float discriminant = half * half - square * 7.5F;
    float nearest = -1;
    if (discriminant > 0) nearest = (half - std::sqrt(discriminant)) / square;
    distance[i] = nearest;
  }
};

struct hash : body_traits<1, 0> {
  void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const {
    std::uint32_t state = a[i];
    for (std::uint32_t round = 0; round < 10; ++round) state = (state ^ state >> 15) * 0x2C1B3C6DU + round;
    c[i] = state;
  }
};

/// Its cost grows with the index, so equal parts are not equal work.
struct triangle : body_traits<1, 0> {
  void operator()(int i, const auto& a, const auto& /*b*/, const auto& c) const {
    std::uint32_t state = a[i];
    for (int step = 0; step < i; ++step) state = state * state + 1;
    c[i] = state;
  }
};

/// The price of a call option. Threads and OpenMP have the standard functions, and par its own.
template <bool WithPar>
struct black_scholes : body_traits<1, 0> {
  void operator()(int i, const auto& a, const auto& b, const auto& c) const {
    const auto exp = [](float x) { return WithPar ? par::exp(x) : std::exp(x); };
    const auto normal = [](float x) {
      return (1 + (WithPar ? par::erf(x * 0.70710678F) : std::erf(x * 0.70710678F))) / 2;
    };
    constexpr float rate = 0.02F, swing = 0.3F, strike = 100;
    const float price = 80 + a[i] / 2, years = 1 + b[i] / 20, spread = swing * std::sqrt(years);
    const float ratio = WithPar ? par::log(price / strike) : std::log(price / strike);
    const float d = (ratio + (rate + swing * swing / 2) * years) / spread;
    c[i] = price * normal(d) - strike * exp(-rate * years) * normal(d - spread);
  }
};

/// `omp parallel for simd`, built with -march=native.
template <class Body, class T>
void run_native(raw_array<const T, Body::rank> a, raw_array<const T, Body::rank> b, raw_array<T, Body::rank> c);

}  // namespace bench
