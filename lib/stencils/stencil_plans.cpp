// Stencils on a GPU: the plans worth trying, and the trips that each takes.
#include "base/text.hpp"
#include "stencils/gpu_passes.hpp"
#include "stencils/stencil_work.hpp"

#include <algorithm>

namespace par::detail {

constinit thread_local int forced_stencil_kernel = -1;

namespace {

bool is_walk(int kernel) { return kernel == deep_walk || kernel == shallow_walk; }

/// The likeliest first.
std::vector<gpu::plan> single_steps(const gpu_passes& passes, int rank) {
  std::vector<gpu::plan> plans;
  const int kernel = passes.can_use(wide_step) ? wide_step : narrow_step;
  if (passes.can_use(kernel)) {
    const unsigned few = kernel == wide_step ? 4 : 8;
    if (rank == 1) plans = {{kernel}};
    if (rank == 2) plans = {{kernel, 256, 64, 2 * few}, {kernel, 256, 64, few}, {kernel, 128, 128, 32}};
    // On unaligned rows, a wide block has fewer sectors that it shares with the next.
    const unsigned other_width = kernel == wide_step ? 16 : 128;
    if (rank == 3) plans = {{kernel, 128, 32, 4}, {kernel, 128, other_width, 4}, {kernel, 128, 32, 8}};
  }
  if (kernel == wide_step && passes.can_use(narrow_step))
    plans.push_back({narrow_step, 256, rank == 2 ? 128U : 32U, 16});
  plans.push_back({plain_step});
  return plans;
}

}  // namespace

std::optional<gpu::plan> stencil_work::only_plan(gpu::attempt& launch) const {
  if (forced_stencil_kernel >= 0) {
    const std::vector<gpu::plan> plans = candidates(launch);
    const auto found = std::ranges::find(plans, forced_stencil_kernel, &gpu::plan::kernel);
    if (found != plans.end()) return *found;
    return single_steps(gpu_passes(*code_, launch), space.rank).front();
  }
  if (steps_ <= 1 && size <= launch.on.device.resident_threads() / 4) return gpu::plan{plain_step};
  return {};
}

unsigned stencil_work::variant(gpu::attempt& launch) const {
  return 4 * steps_ + (measures_ ? 2 : 0) + (gpu_passes(*code_, launch).is_aligned() ? 1 : 0);
}

std::vector<gpu::plan> stencil_work::candidates(gpu::attempt& launch) const {
  const gpu_passes passes(*code_, launch);
  std::vector<gpu::plan> singles = single_steps(passes, space.rank);
  if (steps_ <= 1) return singles;

  std::vector<gpu::plan> walks, tiles;
  for (const int kernel : {deep_walk, shallow_walk}) {
    if (passes.can_use(kernel) && code_->shapes[kernel].depth <= steps_) walks.push_back({kernel});
  }
  for (const int reach : {8, 4, 12}) {
    const int depth = (space.rank == 1 ? 2 * reach : space.rank == 2 ? reach : reach / 4) / std::max(code_->radius, 1);
    const gpu::plan form{.kernel = shared_tiles, .per_thread = static_cast<unsigned>(std::clamp(depth, 2, steps_))};
    if (std::ranges::count(tiles, form) == 0 && passes.can_use(shared_tiles, static_cast<int>(form.per_thread)))
      tiles.push_back(form);
  }
  // Tiles save launches, and walks save work.
  const index_t waves = size / launch.on.device.resident_threads();
  if (!walks.empty() && waves >= 32) tiles.clear();
  std::vector<gpu::plan> plans = waves >= 4 ? walks : tiles;
  std::ranges::copy(waves >= 4 ? tiles : walks, std::back_inserter(plans));
  plans.push_back(singles.front());
  return plans;
}

void stencil_work::follow(const gpu::plan& chosen, gpu::attempt& launch) const {
  const gpu_passes passes(*code_, launch);
  // The tuner's arrays had the same sizes only to a power of two, so each kernel is asked again.
  const auto walk_for = [&](int steps) {
    for (int kernel = chosen.kernel; is_walk(kernel); ++kernel) {
      if (code_->shapes[kernel].depth <= steps && passes.can_use(kernel)) return kernel;
    }
    return int{plain_step};
  };
  const auto steps_for = [&](int left, bool is_home) {
    const auto depth = static_cast<int>(chosen.per_thread);
    if (chosen.kernel == shared_tiles && passes.can_use(shared_tiles, depth)) return even_share(left, is_home, depth);
    const int walk = walk_for(left);
    return is_walk(walk) ? code_->shapes[walk].depth : 1;
  };
  for_each_pass(launch.bound(), steps_for, [&](const stencil_pass& pass) {
    if (const int walk = walk_for(pass.steps); is_walk(walk)) return passes.run_walk(walk, pass);
    if (pass.steps > 1 || (pass.change != nullptr && passes.can_use(shared_tiles))) return passes.run_tiles(pass);
    if (pass.steps == 0 || pass.change != nullptr) return passes.run_plain(pass);
    const bool is_ready = chosen.kernel < shared_tiles && passes.can_use(chosen.kernel);
    const gpu::plan single = is_ready ? chosen : single_steps(passes, space.rank).front();
    single.kernel == plain_step ? passes.run_plain(pass) : passes.run_step(single, pass);
  });
}

std::string stencil_work::name_of(const gpu::plan& chosen, gpu::device& /*on*/) const {
  if (chosen.kernel == plain_step) return "plain";
  if (is_walk(chosen.kernel)) return text("walk, ", code_->shapes[chosen.kernel].depth, " steps");
  if (chosen.kernel == shared_tiles) return text("tiles, ", chosen.per_thread, " steps");
  return text(chosen.kernel == wide_step ? "wide" : "narrow", " step/", chosen.width, 'x', chosen.per_thread);
}

}  // namespace par::detail
