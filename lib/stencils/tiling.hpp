// Cuts a box into tiles that fit a fast memory with their halos.
#pragma once

#include "base/rounding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace par::detail {

using triple = std::array<index_t, 3>;

inline index_t volume_of(const triple& sides) { return sides[0] * sides[1] * sides[2]; }

struct tile_limits {
  /// On each side. An axis without one is not cut.
  triple halo;
  /// With the halo.
  index_t most_cells;
  index_t wanted_tiles;
  /// How many times longer than its other sides a tile's rows should be.
  double stretch;
};

/// Nothing if not even one cell fits.
inline std::optional<triple> tile_for(const triple& box, const tile_limits& limits) {
  // A thin axis leaves its share to the others.
  std::array<int, 3> order{0, 1, 2};
  const auto weight = [&](int axis) { return axis == 2 ? limits.stretch : 1.0; };
  std::ranges::sort(
      order, {}, [&](int axis) { return limits.halo[axis] == 0 ? 0 : static_cast<double>(box[axis]) / weight(axis); });
  triple tile = box;
  index_t cells = limits.most_cells, tiles = limits.wanted_tiles;
  for (int turn = 0; turn < 3; ++turn) {
    const int axis = order[turn];
    if (limits.halo[axis] == 0) continue;
    double weights = 1, volume = 1;
    for (int later = turn; later < 3; ++later) {
      weights *= weight(order[later]);
      volume *= static_cast<double>(box[order[later]]);
    }
    const auto side = [&](double among) { return weight(axis) * std::pow(among / weights, 1.0 / (3 - turn)) + 1e-6; };
    const index_t longest = static_cast<index_t>(side(static_cast<double>(cells))) - 2 * limits.halo[axis];
    if (longest < 1) return {};
    const auto shared =
        static_cast<index_t>(static_cast<double>(box[axis]) / side(volume / static_cast<double>(tiles)) + 1e-3);
    tile[axis] = parts_in(box[axis], std::max(parts_in(box[axis], longest), shared));
    cells /= tile[axis] + 2 * limits.halo[axis];
    tiles = std::max<index_t>(tiles / parts_in(box[axis], tile[axis]), 1);
  }
  return tile;
}

inline triple with_halo(const triple& tile, const triple& halo) {
  return {tile[0] + 2 * halo[0], tile[1] + 2 * halo[1], tile[2] + 2 * halo[2]};
}

}  // namespace par::detail
