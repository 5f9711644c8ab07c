#include "reductions/tree_launch.hpp"

#include "base/rounding.hpp"
#include "loops/shape.hpp"

#include <algorithm>

namespace par::detail::gpu {
namespace {

/// This many chunks balance the load, and are few enough for the last block to combine quickly.
constexpr index_t chunks_for_each_multiprocessor = 8;
/// The compiler spills a few words to keep more threads resident. More means an array that left the registers.
constexpr int harmless_spill_bytes = 32;
constexpr index_t most_reduction_blocks = index_t{1} << 20;
/// One block combines the chunks of all the pieces in the end, so there must not be too many.
constexpr index_t most_chunks_of_pieces = index_t{1} << 17;
constexpr index_t largest_overlapping_reduction = index_t{1} << 16;

index_t positions_in_pass(int number) {
  return index_t{reduction_block} * reduction_kernels[number].rows * reduction_kernels[number].columns;
}

}  // namespace

index_t largest_tree_chunk() { return most_reduction_passes * positions_in_pass(wide_reduction); }

reduction_plan tree_plan_for(const device& on, int number, const index_space& space, index_t pieces) {
  reduction_plan plan{};
  plan.total = space.size();
  for (int axis = 0; axis < space.rank; ++axis) plan.extent[axis] = space.axes[axis].size();
  const auto chunks_with = [&](index_t passes) { return (plan.total - 1) / (passes * positions_in_pass(number)) + 1; };
  const index_t for_one_launch = chunks_for_each_multiprocessor * on.facts.multiprocessors;
  const index_t enough = std::min(for_one_launch * pieces, most_chunks_of_pieces);
  plan.passes = 1;
  while (plan.passes < most_reduction_passes && chunks_with(2 * plan.passes) >= enough) plan.passes *= 2;
  plan.chunks = plan.end_chunk = chunks_with(plan.passes);
  return plan;
}

void keep_positions(reduction_plan& tree, int number, index_t begin, index_t end) {
  const index_t chunk = tree.passes * positions_in_pass(number);
  tree.first_chunk = begin / chunk;
  tree.end_chunk = parts_in(end, chunk);
}

std::vector<kernel> load_tree_kernels(device& on, const task& what, const reduction_code& code) {
  std::vector<kernel> kernels;
  for (int number = 0; number < reduction_kernel_count; ++number) {
    const unsigned each_warp = 1 + (reduction_kernels[number].rows > 1 ? most_reduction_passes : 0);
    const std::size_t tree_bytes = reduction_block / reduction_lanes * each_warp * words_in(code.value_size) * 4;
    kernels.push_back(on.load(what, code.kernels[number], static_cast<int>(tree_bytes)));
  }
  return kernels;
}

int tree_kernel_for(const index_space& space, attempt& launch) {
  const index_t size = space.size();
  // Fewer blocks would leave the device idle under a heavy body.
  const auto suits = [&](int number) {
    return launch.is_usable(number, harmless_spill_bytes) &&
           size / positions_in_pass(number) >= launch.on.device.facts.multiprocessors;
  };
  const range& first = space.axes[0];
  if (suits(wide_reduction) && first.step() == 1 && first.first() % reduction_kernels[wide_reduction].columns == 0 &&
      launch.shown() == proof::regular) {
    return wide_reduction;
  }
  const bool divides_quickly = space.rank == 1 || size <= INT32_MAX;
  return suits(striped_reduction) && divides_quickly ? striped_reduction : plain_reduction;
}

void start_tree(int number, const reduction_plan& tree, const void* identity, const index_space& space,
                attempt& launch) {
  const bool rebuilt = number == wide_reduction;
  gpu_box box = box_for({}, space);
  launch_geometry geometry{
      .grid = {static_cast<unsigned>(std::clamp<index_t>(tree.end_chunk - tree.first_chunk, 1, most_reduction_blocks))},
      .block = {reduction_block},
      .overlapping = !rebuilt && tree.total <= largest_overlapping_reduction};
  launch.fit_stages(number, geometry, box);
  launch.start(number, geometry, box, rebuilt ? proof::regular : proof::none, {&tree, identity});
}

}  // namespace par::detail::gpu
