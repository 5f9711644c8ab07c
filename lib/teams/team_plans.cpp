// Teams on a GPU: the sizes worth trying, and their grids.
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "loops/shape.hpp"
#include "teams/team_work.hpp"

#include <algorithm>
#include <bit>

namespace par::detail {

constinit thread_local unsigned forced_team_size = 0;

namespace {

constexpr index_t most_team_blocks = index_t{1} << 20;
/// A thread has this many loads in flight.
constexpr index_t items_of_a_member = 16;
/// A kernel for blocks of 1024 threads has fewer registers.
constexpr int harmless_team_spill_bytes = 64;

/// How far ahead to prefetch: enough to cover the memory's latency. From 8 MiB, bytes leave the cache again before they
/// are used.
constexpr std::uint32_t lead_bytes = 2 << 20;
/// A smaller array is in the cache already, and a block with a longer share has enough loads of its own in flight.
constexpr std::size_t least_prefetched_bytes = std::size_t{16} << 20, most_block_share = std::size_t{64} << 10;

bool is_wide(const team_tuning& form) { return form.kernel == wide_lanes || form.kernel == wide_block; }

/// Nothing unless the plan's handle is worth prefetching in this launch, which may have other arrays than the tuner
/// saw.
read_ahead prefetch_for(const team_tuning& form, gpu::attempt& launch, index_t teams) {
  const auto uses = launch.closure.uses();
  if (form.prefetched_handle == 0 || form.prefetched_handle > uses.size()) return {};
  const use& array = uses[form.prefetched_handle - 1];
  const std::size_t bytes = array.end - array.begin, share = bytes / static_cast<std::size_t>(teams);
  const bool is_whole = array.handle_bytes != 0 && array.is_regular_here() && !array.is_piece && array.lead == 0;
  if (!is_whole || bytes < least_prefetched_bytes || share == 0 ||
      share * (form.block_threads / form.team_size) > most_block_share)
    return {};
  return {array.address, bytes / wide_bytes * wide_bytes, static_cast<std::uint32_t>(share), lead_bytes};
}

/// Copies of the plan, one that prefetches each likely input. A handle that is not const may be one too.
std::vector<team_tuning> with_prefetching(team_tuning form, gpu::attempt& launch, index_t teams) {
  if (!is_wide(form) || !launch.kernels[form.kernel].facts.can_overlap) return {};
  std::vector<team_tuning> sure, possible;
  for (const use& each : launch.closure.uses()) {
    ++form.prefetched_handle;
    if (prefetch_for(form, launch, teams).bytes > 0) (each.writes ? possible : sure).push_back(form);
  }
  return sure.empty() ? possible : sure;
}

/// The inner loops are known only to the body. This is how long they are if the teams share out its largest array.
index_t likely_items(gpu::attempt& launch, index_t teams) { return launch.largest_array() / teams; }

team_tuning plan_of_size(index_t size, bool wide, gpu::attempt& launch) {
  const bool is_block = size > reduction_lanes;
  const int kernel = is_block ? plain_block : plain_lanes;
  const bool can_be_wide = launch.is_usable(kernel + 1, harmless_team_spill_bytes) && launch.shown() == proof::regular;
  return {.kernel = kernel + (wide && can_be_wide ? 1 : 0),
          .team_size = static_cast<unsigned>(size),
          .block_threads = is_block ? static_cast<unsigned>(size) : largest_loop_block};
}

}  // namespace

std::optional<team_tuning> team_work::only_plan(gpu::attempt& launch) const {
  if (forced_team_size != 0) return plan_of_size(forced_team_size, true, launch);
  return {};
}

unsigned team_work::variant(gpu::attempt& launch) const {
  return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(likely_items(launch, size))));
}

std::vector<team_tuning> team_work::candidates(gpu::attempt& launch) const {
  const index_t items = likely_items(launch, size), filling = launch.on.device.resident_threads() / size;
  const index_t guess =
      std::min<index_t>(power_of_two_within(std::max(items / items_of_a_member, filling)), largest_group);
  std::vector<team_tuning> plans;
  const auto offer = [&](const team_tuning& form) { plans.push_back(form); };
  for (const index_t team : {guess, guess / 2, guess * 2, guess / 4, guess * 4, guess / 8, index_t{reduction_lanes}}) {
    if (team >= 1 && team <= largest_group) offer(plan_of_size(team, true, launch));
  }
  offer(plan_of_size(guess, false, launch));
  offer(plan_of_size(std::min<index_t>(4 * guess, largest_group), false, launch));
  for (const index_t team : {guess, guess * 2}) {
    if (team > largest_group) continue;
    std::ranges::for_each(with_prefetching(plan_of_size(team, true, launch), launch, size), offer);
  }
  // With fewer long rows in flight, each stays in cache between its passes.
  for (team_tuning form : std::vector(plans)) {
    form.blocks_per_multiprocessor = largest_group / form.block_threads;
    if (form.team_size >= largest_group / 2) offer(form);
  }
  return plans;
}

void team_work::follow(const team_tuning& chosen, gpu::attempt& launch) const {
  const index_t in_block = chosen.block_threads / chosen.team_size;
  const index_t blocks = chosen.blocks_per_multiprocessor > 0
                             ? index_t{chosen.blocks_per_multiprocessor} * launch.on.device.facts.multiprocessors
                             : most_team_blocks;
  team_plan plan{static_cast<std::uint32_t>(std::countr_zero(chosen.team_size)), 0, 0,
                 prefetch_for(chosen, launch, size)};
  gpu::for_each_box({}, space, [&](gpu_box&& box, gpu::launch_geometry&& /*of_a_plain_loop*/) {
    const index_t teams = std::min({index_t{box.total}, in_block * blocks, launch.scratch_owners()});
    gpu::launch_geometry geometry{{static_cast<unsigned>(parts_in(teams, in_block))}, {chosen.block_threads}};
    launch.fit_stages(chosen.kernel, geometry, box, std::min(in_block, teams));
    plan.teams = static_cast<std::uint32_t>(std::min(teams, in_block * geometry.grid.x));
    launch.start(chosen.kernel, geometry, box, is_wide(chosen) ? proof::regular : proof::none, {&plan});
  });
}

std::string team_work::name_of(const team_tuning& chosen, gpu::device& /*on*/) const {
  return text(is_wide(chosen) ? "wide " : "", "teams/", chosen.team_size,
              chosen.blocks_per_multiprocessor > 0 ? ", few" : "", chosen.prefetched_handle > 0 ? ", ahead" : "");
}

}  // namespace par::detail
