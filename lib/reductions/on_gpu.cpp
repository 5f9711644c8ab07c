// A reduction on a GPU: pick a kernel and a grid. Neither changes the result.
#include "reductions/reduction_work.hpp"

#include <algorithm>

namespace par::detail {
namespace gpu {
namespace {

/// Enough to balance the load, and few enough for the last block to combine quickly.
constexpr index_t chunks_for_each_multiprocessor = 8;
/// The compiler spills a few words to keep more threads resident. More means an array that left the registers.
constexpr int harmless_spill_bytes = 32;
constexpr index_t most_reduction_blocks = index_t{1} << 20;
constexpr index_t largest_overlapping_reduction = index_t{1} << 16;

index_t positions_in_pass(int number) {
  return index_t{reduction_block} * reduction_kernels[number].rows * reduction_kernels[number].columns;
}

reduction_plan plan_for(const device& on, int number, const index_space& space) {
  reduction_plan plan{};
  plan.total = space.size();
  for (int axis = 0; axis < space.rank; ++axis) plan.extent[axis] = space.axes[axis].size();
  const auto chunks_with = [&](index_t passes) { return (plan.total - 1) / (passes * positions_in_pass(number)) + 1; };
  const index_t enough = chunks_for_each_multiprocessor * on.facts.multiprocessors;
  plan.passes = 1;
  while (plan.passes < most_reduction_passes && chunks_with(2 * plan.passes) >= enough) plan.passes *= 2;
  plan.chunks = chunks_with(plan.passes);
  return plan;
}

gpu_box reduction_box(const index_space& space) {
  gpu_box box{};
  const bool is_countable = space.size() <= INT32_MAX;
  // A failure finds its index from a 32-bit position, so in a larger space it names none.
  box.rank = is_countable ? space.rank : 0;
  for (int axis = 0; axis < space.rank; ++axis) {
    const range& along = space.axes[axis];
    const auto count = static_cast<std::uint32_t>(is_countable ? along.size() : 1);
    box.axes[axis] = {along.first(), along.step(), count, axis > 0 ? divider::by(count) : divider{}};
  }
  return box;
}

}  // namespace
}  // namespace gpu

std::vector<gpu::kernel> reduction_work::load_kernels(gpu::device& on) const {
  std::vector<gpu::kernel> kernels;
  for (int number = 0; number < reduction_kernel_count; ++number) {
    const unsigned each_warp = 1 + (reduction_kernels[number].rows > 1 ? most_reduction_passes : 0);
    const std::size_t tree_bytes = reduction_block / reduction_lanes * each_warp * words_in(code_->value_size) * 4;
    kernels.push_back(on.load(what, code_->kernels[number], static_cast<int>(tree_bytes)));
  }
  return kernels;
}

std::optional<gpu::plan> reduction_work::only_plan(gpu::attempt& launch) const {
  // Fewer blocks would leave the device idle under a heavy body.
  const auto suits = [&](int number) {
    return launch.is_usable(number, gpu::harmless_spill_bytes) &&
           size / gpu::positions_in_pass(number) >= launch.on.device.facts.multiprocessors;
  };
  const range& first = space.axes[0];
  if (suits(wide_reduction) && first.step() == 1 && first.first() % reduction_kernels[wide_reduction].columns == 0 &&
      launch.shown() == proof::regular) {
    return gpu::plan{.kernel = wide_reduction};
  }
  const bool divides_quickly = space.rank == 1 || size <= INT32_MAX;
  return gpu::plan{.kernel = suits(striped_reduction) && divides_quickly ? striped_reduction : plain_reduction};
}

void reduction_work::follow(const gpu::plan& chosen, gpu::attempt& launch) const {
  const bool rebuilt = chosen.kernel == wide_reduction;
  gpu_box box = gpu::reduction_box(space);
  reduction_plan plan = gpu::plan_for(launch.on.device, chosen.kernel, space);
  *mailbox_ = gpu::mailbox::take(launch.on.owner);
  (*mailbox_)->open(launch.on.owner, plan, code_->value_size);
  const gpu::launch_geometry geometry{
      .grid = {static_cast<unsigned>(std::min(plan.chunks, gpu::most_reduction_blocks))},
      .block = {reduction_block},
      .overlapping = !rebuilt && size <= gpu::largest_overlapping_reduction};
  launch.start(chosen.kernel, geometry, box, rebuilt ? proof::regular : proof::none, {&plan, value_});
}

}  // namespace par::detail
