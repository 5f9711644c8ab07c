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
  team_plan plan{static_cast<std::uint32_t>(std::countr_zero(chosen.width)), 0, 0, nullptr};
  if (scratch_bytes_ > 0) {
    const std::size_t room = std::min(most_scratch_bytes, ledger::of(on).limit() / 8);
    const auto fitting = std::max<index_t>(static_cast<index_t>(room / scratch_bytes_), 1);
    most = std::min({most, size, fitting, in_block * launch.resident_blocks(chosen.kernel, chosen.threads)});
    plan.scratch = launch.reserve(static_cast<std::size_t>(most) * scratch_bytes_) + gpu::workspace::zeroed_bytes;
  }
  const bool is_wide = chosen.kernel == wide_lanes || chosen.kernel == wide_block;
  gpu::for_each_box({}, space, [&](gpu_box&& box, gpu::launch_geometry&& /*of_a_plain_loop*/) {
    plan.teams = static_cast<std::uint32_t>(std::min<index_t>(box.total, most));
    const gpu::launch_geometry geometry{{static_cast<unsigned>(parts_in(plan.teams, in_block))}, {chosen.threads}};
    launch.start(chosen.kernel, geometry, box, is_wide ? proof::regular : proof::none, {&plan});
  });
}

std::string team_work::name_of(const gpu::plan& chosen, gpu::device& /*on*/) const {
  const bool is_wide = chosen.kernel == wide_lanes || chosen.kernel == wide_block;
  return text(is_wide ? "wide " : "", "teams/", chosen.width, chosen.per_thread > 0 ? ", few" : "");
}

}  // namespace par::detail
