// Teams on a GPU: the sizes worth trying, and their grids.
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/workspace.hpp"
#include "loops/shape.hpp"
#include "memory/ledger.hpp"
#include "teams/team_work.hpp"

#include <algorithm>
#include <bit>

namespace par::detail {

constinit thread_local unsigned forced_team_size = 0;

namespace {

constexpr index_t most_team_blocks = index_t{1} << 20;
/// Fewer teams run at once if theirs would come to more.
constexpr std::size_t most_scratch_bytes = std::size_t{512} << 20;
/// A thread has this many loads in flight.
constexpr index_t items_of_a_member = 16;
/// A kernel for blocks of 1024 threads has fewer registers.
constexpr int harmless_team_spill_bytes = 64;

/// Enough to cover the memory's latency. From 8 MiB, bytes leave the cache again before they are used.
constexpr std::uint32_t lead_bytes = 2 << 20;
/// A smaller array is in the cache already, and a block with a longer share has enough loads of its own in flight.
constexpr std::size_t least_swept_bytes = std::size_t{16} << 20, most_block_share = std::size_t{64} << 10;

bool is_wide(const gpu::plan& form) { return form.kernel == wide_lanes || form.kernel == wide_block; }

/// Nothing unless the plan's handle suits that. The tuner's launches may have had other arrays.
read_ahead sweep_of(const gpu::plan& form, gpu::attempt& launch, index_t teams) {
  const auto uses = launch.closure.uses();
  if (form.ahead == 0 || form.ahead > uses.size()) return {};
  launch.bound();
  const use& array = uses[form.ahead - 1];
  const std::size_t bytes = array.end - array.begin, share = bytes / static_cast<std::size_t>(teams);
  const bool is_whole = array.words != 0 && array.regular && !array.is_piece && array.lead == 0 &&
                        reinterpret_cast<std::uintptr_t>(array.address) % wide_bytes == 0;
  if (!is_whole || bytes < least_swept_bytes || share == 0 || share * (form.threads / form.width) > most_block_share)
    return {};
  return {array.address, bytes / wide_bytes * wide_bytes, static_cast<std::uint32_t>(share), lead_bytes};
}

/// The same plan, reading ahead in each likely input. A handle that is not const may be one too.
std::vector<gpu::plan> reading_ahead(gpu::plan form, gpu::attempt& launch, index_t teams) {
  if (!is_wide(form) || !launch.kernels[form.kernel].facts.can_overlap) return {};
  std::vector<gpu::plan> sure, possible;
  for (const use& each : launch.closure.uses()) {
    ++form.ahead;
    if (sweep_of(form, launch, teams).bytes > 0) (each.writes ? possible : sure).push_back(form);
  }
  return sure.empty() ? possible : sure;
}

/// The inner loops are known only to the body. This is how long they are if the teams share out its largest array.
index_t likely_items(gpu::attempt& launch, index_t teams) { return launch.largest_array() / teams; }

gpu::plan plan_of_size(index_t size, bool wide, gpu::attempt& launch) {
  const bool is_block = size > reduction_lanes;
  const int kernel = is_block ? plain_block : plain_lanes;
  const bool can_be_wide = launch.is_usable(kernel + 1, harmless_team_spill_bytes) && launch.shown() == proof::regular;
  return {.kernel = kernel + (wide && can_be_wide ? 1 : 0),
          .threads = is_block ? static_cast<unsigned>(size) : largest_loop_block,
          .width = static_cast<unsigned>(size),
          .per_thread = 0};
}

}  // namespace

std::vector<gpu::kernel> team_work::load_kernels(gpu::device& on) const { return load_each(on, code_->kernels); }

std::optional<gpu::plan> team_work::only_plan(gpu::attempt& launch) const {
  if (!code_->takes_team) return plan_of_size(1, false, launch);
  if (forced_team_size != 0) return plan_of_size(forced_team_size, true, launch);
  return {};
}

unsigned team_work::variant(gpu::attempt& launch) const {
  return static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(likely_items(launch, size))));
}

std::vector<gpu::plan> team_work::candidates(gpu::attempt& launch) const {
  const index_t items = likely_items(launch, size), filling = launch.on.device.resident_threads() / size;
  const index_t guess =
      std::min<index_t>(power_of_two_within(std::max(items / items_of_a_member, filling)), largest_group);
  std::vector<gpu::plan> plans;
  const auto offer = [&](const gpu::plan& form) {
    if (std::ranges::find(plans, form) == plans.end()) plans.push_back(form);
  };
  for (const index_t team : {guess, guess / 2, guess * 2, guess / 4, guess * 4, guess / 8, index_t{reduction_lanes}}) {
    if (team >= 1 && team <= largest_group) offer(plan_of_size(team, true, launch));
  }
  offer(plan_of_size(guess, false, launch));
  offer(plan_of_size(std::min<index_t>(4 * guess, largest_group), false, launch));
  for (const index_t team : {guess, guess * 2}) {
    if (team > largest_group) continue;
    std::ranges::for_each(reading_ahead(plan_of_size(team, true, launch), launch, size), offer);
  }
  // With fewer long rows in flight, each stays in cache between its passes.
  for (gpu::plan form : std::vector(plans)) {
    form.per_thread = largest_group / form.threads;
    if (form.width >= largest_group / 2) offer(form);
  }
  return plans;
}

void team_work::follow(const gpu::plan& chosen, gpu::attempt& launch) const {
  gpu::device& on = launch.on.device;
  const index_t in_block = chosen.threads / chosen.width;
  index_t most =
      in_block * (chosen.per_thread > 0 ? index_t{chosen.per_thread} * on.facts.multiprocessors : most_team_blocks);
  team_plan plan{static_cast<std::uint32_t>(std::countr_zero(chosen.width)), 0, 0, nullptr,
                 sweep_of(chosen, launch, size)};
  if (scratch_bytes_ > 0) {
    const std::size_t room = std::min(most_scratch_bytes, ledger::of(on).limit() / 8);
    const auto fitting = std::max<index_t>(static_cast<index_t>(room / scratch_bytes_), 1);
    most = std::min({most, size, fitting, in_block * launch.resident_blocks(chosen.kernel, chosen.threads)});
    plan.scratch = launch.reserve(static_cast<std::size_t>(most) * scratch_bytes_) + gpu::workspace::zeroed_bytes;
  }
  gpu::for_each_box({}, space, [&](gpu_box&& box, gpu::launch_geometry&& /*of_a_plain_loop*/) {
    plan.teams = static_cast<std::uint32_t>(std::min<index_t>(box.total, most));
    const gpu::launch_geometry geometry{{static_cast<unsigned>(parts_in(plan.teams, in_block))}, {chosen.threads}};
    launch.start(chosen.kernel, geometry, box, is_wide(chosen) ? proof::regular : proof::none, {&plan});
  });
}

std::string team_work::name_of(const gpu::plan& chosen, gpu::device& /*on*/) const {
  return text(is_wide(chosen) ? "wide " : "", "teams/", chosen.width, chosen.per_thread > 0 ? ", few" : "",
              chosen.ahead > 0 ? ", ahead" : "");
}

}  // namespace par::detail
