#include "stencils/host_passes.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "host/parallel.hpp"
#include "os/os.hpp"
#include "stencils/host_rows.hpp"
#include "stencils/host_tile.hpp"

#include <par/detail/base/once.hpp>

#include <algorithm>
#include <vector>

namespace par::detail {

constinit thread_local int forced_host_depth = 0;

namespace {

/// Two of them fit a core's second cache.
index_t host_tile_bytes() {
  return once(
      [] { return static_cast<index_t>(std::clamp<std::size_t>(os::core_cache_bytes(), 512 << 10, 2 << 20)) * 3 / 8; });
}

void raise_change(const stencil_pass& pass, unsigned long long bits) {
  if (pass.change == nullptr) return;
  const std::atomic_ref most(*pass.change);
  for (auto seen = most.load(); seen < bits && !most.compare_exchange_weak(seen, bits);) {
  }
}

triple extents_of(const stencil_pass& pass) { return std::to_array(pass.extent); }

}  // namespace

template <class Run>
void host_passes::located(const Run& run) const {
  run_located(space_, 0, space_.size(), where_, [&](index_t& position) {
    const value_scope refuses_atomics(mode.in_stencil, true);
    triple failed{};
    try {
      run(failed);
    } catch (...) {
      position = 0;
      for (int axis = 0; axis < space_.rank; ++axis) {
        position = position * space_.axes[axis].size() + failed.at(grid_axis(space_.rank, axis));
      }
      throw;
    }
  });
}

std::optional<triple> host_passes::tile_of(const stencil_pass& pass, int steps) const {
  // A small grid is not worth sharing.
  constexpr index_t least_cells = 2048;
  const index_t threads = mode.in_host_body ? 1 : host::thread_count();
  const index_t wanted = forced_host_depth > 0 ? 60 : std::clamp<index_t>(space_.size() / least_cells, 1, threads);
  return tile_for(extents_of(pass), {halo_of(code_, steps), host_tile_bytes() / static_cast<index_t>(code_.to_size),
                                     wanted, forced_host_depth > 0 ? 1.0 : 12.0});
}

int host_passes::best_depth() const {
  if (code_.radius == 0) return 1;
  const stencil_pass pass = code_.first_pass(closure_);
  if (forced_host_depth > 0) return tile_of(pass, forced_host_depth) ? forced_host_depth : 1;
  // What a trip costs, in nanoseconds for each element: its way to memory and back, and waking the threads.
  const double trip =
      0.2 * static_cast<double>(code_.to_size) + 3000.0 * host::thread_count() / static_cast<double>(space_.size());
  const double each = std::max(pace_.load(std::memory_order_relaxed), 0.2F);
  int best = 1;
  double lowest = each + trip;
  for (const int depth : {2, 3, 4, 6, 8, 12, 24}) {
    const auto tile = tile_of(pass, depth);
    if (!tile) break;
    const triple halo = halo_of(code_, depth - 1);
    const triple middle{(*tile)[0] + halo[0], (*tile)[1] + halo[1], (*tile)[2] + halo[2]};
    const auto growth = [&](const triple& sides) {
      return static_cast<double>(volume_of(sides)) / static_cast<double>(volume_of(*tile));
    };
    // Memory is slow to start each row, and a tile at the border is copied in and out as well.
    const double slowness = 1 + 2048.0 / static_cast<double>((*tile)[2] * static_cast<index_t>(code_.to_size));
    const double cost = each * growth(middle) + trip * slowness * (1 + growth(with_halo(*tile, halo))) / 2 / depth;
    if (cost < lowest) lowest = cost, best = depth;
  }
  return best;
}

void host_passes::run(const stencil_pass& pass) {
  pass.steps > 1 ? run_tiles(pass) : run_rows(pass);
  has_border_ = true;
}

void host_passes::run_rows(const stencil_pass& pass) const {
  // Copying says nothing of the body.
  std::atomic<float> copying = 0.2F;
  host::run_chunks(pass.steps > 0 ? pace_ : copying, space_.size(), [&](index_t begin, index_t end) {
    located([&](triple& failed) {
      raise_change(pass, host_rows(code_, closure_, pass, has_border_, failed).run(begin, end));
    });
  });
}

void host_passes::run_tiles(const stencil_pass& pass) const {
  const triple tile = *tile_of(pass, pass.steps), extent = extents_of(pass);
  const triple counts{parts_in(extent[0], tile[0]), parts_in(extent[1], tile[1]), parts_in(extent[2], tile[2])};
  const auto updates = static_cast<float>(volume_of(tile) * pass.steps);
  std::vector<aligned_room> rooms(host::thread_count());
  std::atomic<float> each = pace_ * updates;
  const bool is_nested = mode.in_host_body;
  host::run_chunks(each, volume_of(counts), [&](index_t begin, index_t end) {
    aligned_room& room = rooms[is_nested ? 0 : running_lane()];
    located([&](triple& failed) {
      for (index_t number = begin; number < end; ++number) {
        const triple first{number / counts[2] / counts[1] * tile[0], number / counts[2] % counts[1] * tile[1],
                           number % counts[2] * tile[2]};
        raise_change(pass, host_tile(code_, closure_, pass, first, tile, room).run(failed));
      }
    });
  });
  pace_ = each / updates;
}

}  // namespace par::detail
