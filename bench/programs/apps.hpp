// From the Apps group of the RAJA Performance Suite.
#pragma once

#include <array>

#include "programs/trial.hpp"

namespace programs::apps {

inline void fir(trial& t) {
  constexpr int taps = 16;
  const int n = t.size;
  const std::array<double, taps> weight{3, -1, -1, -1, -1, 3, -1, -1, -1, -1, 3, -1, -1, -1, -1, 3};
  const auto signal = t.array(n + taps), filtered = t.array(n);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) {
      double total = 0;
      for (int j = 0; j < taps; ++j) total += weight[j] * signal[i + j];
      filtered[i] = total;
    });
  };
  const auto body = [=] __device__(int i, in signal, out filtered) {
    double total = 0;
    for (int j = 0; j < taps; ++j) total += weight[j] * signal[i + j];
    filtered[i] = total;
  };
  t.run(2, with_par, looping(n, on(body, signal, filtered)));
}

/// Adds each direction's flux into the moments of every zone and group.
inline void ltimes(trial& t) {
  const int directions = 64, groups = 32, moments = 25, zones = t.size / (directions * groups);
  const auto psi = t.array(zones, groups, directions), phi = t.array(zones, groups, moments);
  const auto ell = t.array(moments, directions);
  // The suite reads these when it runs, so no compiler may know them.
  const int d_count = static_cast<int>(ell.extent(1)), m_count = static_cast<int>(ell.extent(0));
  const auto with_par = [=] {
    par::for_each(phi.shape(), [=] __device__(int z, int g, int m) {
      double total = 0;
      for (int d = 0; d < d_count; ++d) total += ell(m, d) * psi(z, g, d);
      phi(z, g, m) += total;
    });
  };
  const auto body = [=] __device__(int cell, int m, in psi, in ell, out phi) {
    double total = 0;
    for (int d = 0; d < d_count; ++d) total += ell[m * d_count + d] * psi[cell * d_count + d];
    phi[cell * m_count + m] += total;
  };
  t.run(1 + 2.0 * moments / directions, with_par,
        looping(box(par::ndrange(zones * groups, moments)), on(body, psi, ell, phi)));
}

PAR_FN inline double limited(double pressure, double volume) {
  constexpr double negligible = 0.3, largest_volume = 1, least = 0.2;
  if (std::abs(pressure) < negligible || volume >= largest_volume) pressure = 0;
  return pressure < least ? least : pressure;
}

inline void pressure(trial& t) {
  const int n = t.size;
  const double sound = 0.6;
  const auto compression = t.array(n), bulk = t.array(n), energy = t.array(n), volume = t.array(n), p = t.array(n);
  const auto with_par = [=] {
    par::for_each(n, [=] __device__(int i) { bulk[i] = sound * (compression[i] + 1); });
    par::for_each(n, [=] __device__(int i) { p[i] = limited(bulk[i] * energy[i], volume[i]); });
  };
  const auto first = [=] __device__(int i, in compression, out bulk) { bulk[i] = sound * (compression[i] + 1); };
  const auto second = []
      __device__(int i, in bulk, in energy, in volume, out p) { p[i] = limited(bulk[i] * energy[i], volume[i]); };
  t.run(6, with_par, [=, one = on(first, compression, bulk), two = on(second, bulk, energy, volume, p)](auto peer) {
    peer.each(n, one);
    peer.each(n, two);
  });
}

struct point {
  double x, y, z;
  PAR_FN friend point operator+(point a, point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  PAR_FN friend point operator-(point a, point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
};

PAR_FN inline double triple_product(point a, point b, point c) {
  return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
}

/// Grandy's volume of a hexahedron. The bits of a corner's number are its steps along z, y and x.
template <class Corner>
PAR_DETAIL_INLINE PAR_FN double volume_of(const Corner& corner) {
  const point p0 = corner(0), p1 = corner(1), p2 = corner(2), p3 = corner(3), p4 = corner(4), p5 = corner(5),
              p6 = corner(6), p7 = corner(7);
  return (triple_product((p7 - p1) + (p6 - p0), p7 - p2, p3 - p0) +
          triple_product(p6 - p0, (p7 - p2) + (p5 - p0), p7 - p4) +
          triple_product(p7 - p1, p5 - p0, (p7 - p4) + (p3 - p0))) /
         12;
}

inline void vol3d(trial& t) {
  const int n = t.side(3), m = n + 1;
  const auto x = t.array(m, m, m), y = t.array(m, m, m), z = t.array(m, m, m), volume = t.array(n, n, n);
  const auto with_par = [=] {
    par::for_each(volume.shape(), [=] __device__(int k, int j, int i) {
      volume(k, j, i) = volume_of([&](int corner) {
        const int c = k + corner / 4, b = j + corner / 2 % 2, a = i + corner % 2;
        return point{x(c, b, a), y(c, b, a), z(c, b, a)};
      });
    });
  };
  const auto body = [=] __device__(int k, int j, int i, in x, in y, in z, out volume) {
    volume[(k * n + j) * n + i] = volume_of([&](int corner) {
      const int node = ((k + corner / 4) * m + j + corner / 2 % 2) * m + i + corner % 2;
      return point{x[node], y[node], z[node]};
    });
  };
  t.run(4, with_par, looping(box(volume.shape()), on(body, x, y, z, volume)));
}

}  // namespace programs::apps
