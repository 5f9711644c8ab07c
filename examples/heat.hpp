// What the heat examples share: the steps, and the report on the finished plate.
#pragma once

#include <bit>
#include <cstdint>
#include <iostream>
#include <par/stencil.hpp>

#include "image.hpp"

using plate = par::array<float, 2>;

/// The outermost rows and columns stay as they are.
inline void spread(par::view<float, 2> u, par::index_t steps) {
  par::iterate<1>(u, steps, par::edge::keep,
                  [] __device__(auto w) { return 0.25F * (w(0, -1) + w(0, 1) + w(-1, 0) + w(1, 0)); });
}

inline void report(const plate& u) {
  const par::index_t side = u.extent(0);
  std::cout << "The centre is at " << u.get(side / 2, side / 2) << " degrees, on its way to 25\n";

  // Each point has an odd weight of its own, so a change to any one bit changes the sum.
  const auto checksum = par::sum<std::uint64_t>(u.shape(), [=] __device__(int y, int x) {
    return std::bit_cast<std::uint32_t>(u(y, x)) * static_cast<std::uint64_t>(2 * (y * side + x) + 1);
  });
  std::cout << "The field's checksum is " << checksum << '\n';

  const auto grey = par::empty<std::uint8_t>(u.shape());
  par::for_each(u.shape(), [=] __device__(int y, int x) { grey(y, x) = static_cast<std::uint8_t>(2.55F * u(y, x)); });
  write_pgm("heat.pgm", grey);
}
