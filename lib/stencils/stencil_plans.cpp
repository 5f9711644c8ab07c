// Stencils on a GPU: the plans worth trying, and the trips that each takes.
#include "base/text.hpp"
#include "stencils/gpu_passes.hpp"
#include "stencils/stencil_work.hpp"

#include <algorithm>

namespace par::detail {

constinit thread_local int forced_stencil_kernel = -1;

namespace {

bool is_streaming(int kernel) { return kernel == deep_streaming || kernel == shallow_streaming; }

/// The likeliest first.
std::vector<stencil_tuning> single_steps(const gpu_passes& passes, int rank) {
  std::vector<stencil_tuning> plans;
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

std::optional<stencil_tuning> stencil_work::only_plan(gpu::attempt& launch) const {
  if (forced_stencil_kernel >= 0) {
    const std::vector<stencil_tuning> plans = candidates(launch);
    const auto found = std::ranges::find(plans, forced_stencil_kernel, &stencil_tuning::kernel);
    if (found != plans.end()) return *found;
    return single_steps(gpu_passes(*code_, launch), space.rank).front();
  }
  if (steps_ <= 1 && size <= launch.on.device.resident_threads() / 4) return stencil_tuning{plain_step};
  return {};
}

unsigned stencil_work::variant(gpu::attempt& launch) const {
  return 4 * steps_ + (measures_ ? 2 : 0) + (gpu_passes(*code_, launch).is_aligned() ? 1 : 0);
}

std::vector<stencil_tuning> stencil_work::candidates(gpu::attempt& launch) const {
  const gpu_passes passes(*code_, launch);
  std::vector<stencil_tuning> singles = single_steps(passes, space.rank);
  if (steps_ <= 1) return singles;

  std::vector<stencil_tuning> streaming, tiles;
  for (const int kernel : {deep_streaming, shallow_streaming}) {
    if (passes.can_use(kernel) && code_->shapes[kernel].depth <= steps_) streaming.push_back({kernel});
  }
  for (const int reach : {8, 4, 12}) {
    const int depth = (space.rank == 1 ? 2 * reach : space.rank == 2 ? reach : reach / 4) / std::max(code_->radius, 1);
    const int steps = std::clamp(depth, 2, steps_);
    if (passes.can_use(shared_tiles, steps))
      tiles.push_back({.kernel = shared_tiles, .fused_steps = static_cast<unsigned>(steps)});
  }
  // Tiles save launches, and register streaming saves memory traffic.
  const index_t waves = size / launch.on.device.resident_threads();
  if (!streaming.empty() && waves >= 32) tiles.clear();
  std::vector<stencil_tuning> plans = waves >= 4 ? streaming : tiles;
  std::ranges::copy(waves >= 4 ? tiles : streaming, std::back_inserter(plans));
  plans.push_back(singles.front());
  return plans;
}

void stencil_work::follow(const stencil_tuning& chosen, gpu::attempt& launch) const {
  const gpu_passes passes(*code_, launch);
  // The tuner's arrays had the same sizes only to a power of two, so each kernel is asked again.
  const auto streaming_for = [&](int steps) {
    for (int kernel = chosen.kernel; is_streaming(kernel); ++kernel) {
      if (code_->shapes[kernel].depth <= steps && passes.can_use(kernel)) return kernel;
    }
    return int{plain_step};
  };
  const auto steps_for = [&](int left, bool is_home) {
    const auto depth = static_cast<int>(chosen.fused_steps);
    if (chosen.kernel == shared_tiles && passes.can_use(shared_tiles, depth)) return even_share(left, is_home, depth);
    const int kernel = streaming_for(left);
    return is_streaming(kernel) ? code_->shapes[kernel].depth : 1;
  };
  for_each_pass(launch.bound(), steps_for, [&](const stencil_pass& pass) {
    if (const int kernel = streaming_for(pass.steps); is_streaming(kernel)) return passes.run_streaming(kernel, pass);
    if (pass.steps > 1 || (pass.change != nullptr && passes.can_use(shared_tiles))) return passes.run_tiles(pass);
    if (pass.steps == 0 || pass.change != nullptr) return passes.run_plain(pass);
    const bool is_ready = chosen.kernel < shared_tiles && passes.can_use(chosen.kernel);
    const stencil_tuning single = is_ready ? chosen : single_steps(passes, space.rank).front();
    single.kernel == plain_step ? passes.run_plain(pass) : passes.run_step(single, pass);
  });
}

std::string stencil_work::name_of(const stencil_tuning& chosen, gpu::device& /*on*/) const {
  if (chosen.kernel == plain_step) return "plain";
  if (is_streaming(chosen.kernel)) return text("register streaming, ", code_->shapes[chosen.kernel].depth, " steps");
  if (chosen.kernel == shared_tiles) return text("tiles, ", chosen.fused_steps, " steps");
  return text(chosen.kernel == wide_step ? "wide" : "narrow", " step/", chosen.row_threads, 'x', chosen.planes_each);
}

}  // namespace par::detail
