#include "regions/resident_work.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <bit>

namespace par::detail {

constinit thread_local grid_tuning forced_grid;

namespace {

/// Every GPU that has clusters takes this size.
constexpr unsigned cluster_blocks = 8;

/// Clusters came with the same architecture as overlapping launches.
bool has_clusters(gpu::attempt& launch) { return launch.kernels[0].facts.can_overlap; }

}  // namespace

std::optional<grid_tuning> resident_work::only_plan(gpu::attempt& launch) const {
  if (forced_grid.blocks == 0) return {};
  grid_tuning forced = forced_grid;
  forced.is_cluster &= has_clusters(launch) ? 1U : 0U;
  return forced;
}

unsigned resident_work::variant(gpu::attempt& launch) const {
  return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(launch.largest_array())));
}

gpu::tuning_rules resident_work::rules(gpu::attempt& launch) const { return {.risky = has_clusters(launch) ? 3U : 2U}; }

void resident_work::add_narrower(std::vector<grid_tuning>& plans, unsigned most_threads, gpu::attempt& launch) {
  grid_tuning next = plans.back();
  next.blocks = std::max(next.blocks / 4, 2U);
  plans.push_back(next);
  next.block_threads = std::min(2 * next.block_threads, most_threads);
  if (has_clusters(launch)) plans.push_back({next.kernel, cluster_blocks, next.block_threads, 1, next.team_size});
  plans.push_back({next.kernel, 1, most_threads, 0, next.team_size});
}

gpu::launch_geometry resident_work::geometry_for(const grid_tuning& chosen, gpu::attempt& launch, gpu_box& box,
                                                 index_t owners) {
  const bool can_span = chosen.is_cluster != 0 || launch.on.device.hardware.can_cooperate;
  const index_t fitting = can_span ? launch.resident_blocks(chosen.kernel, chosen.block_threads) : 1;
  gpu::launch_geometry geometry{{static_cast<unsigned>(std::min<index_t>(chosen.blocks, fitting))},
                                {chosen.block_threads}};
  launch.fit_stages(chosen.kernel, geometry, box, owners);
  geometry.clustered = chosen.is_cluster != 0;
  geometry.cooperative = !geometry.clustered && geometry.grid.x > 1;
  geometry.may_shrink = true;
  return geometry;
}

std::string resident_work::grid_text(const grid_tuning& chosen) {
  return text(chosen.is_cluster != 0 ? "cluster " : "", chosen.blocks == all_that_fit ? "all" : text(chosen.blocks),
              'x', chosen.block_threads);
}

}  // namespace par::detail
