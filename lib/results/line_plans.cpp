// Lines on a GPU: how many lanes share one, and how long its chunks are. Neither changes a result.
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "gpu/workspace.hpp"
#include "loops/shape.hpp"
#include "results/line_work.hpp"

#include <par/detail/reductions/group_tree.hpp>

#include <algorithm>
#include <bit>

namespace par::detail {
namespace {

constexpr index_t most_line_blocks = index_t{1} << 20;
/// A thread has this many loads in flight.
constexpr index_t items_in_flight = 16;

std::uint32_t shift_of(index_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

}  // namespace

std::optional<line_tuning> line_work::only_plan(gpu::attempt& launch) const {
  if (size <= launch.on.device.resident_threads()) return candidates(launch).front();
  return {};
}

bool line_work::has_aligned_rows() const {
  const range& last = space.axes[space.rank - 1];
  return last.step() == 1 && last.first() % 4 == 0 && length_ < INT32_MAX / 2 &&
         (axis_ == space.rank - 1 || last.size() % 4 == 0);
}

unsigned line_work::variant(gpu::attempt& /*launch*/) const { return 2 * axis_ + (has_aligned_rows() ? 1 : 0); }

std::vector<line_tuning> line_work::candidates(gpu::attempt& launch) const {
  const index_t resident = launch.on.device.resident_threads();
  const bool is_rows = axis_ == space.rank - 1;
  const int wide_kernel = is_rows ? wide_rows : wide_columns;
  const gpu::kernel& code = launch.kernels[wide_kernel];
  const bool can_be_wide =
      code.function != nullptr && !code.can_fail && size > 0 && has_aligned_rows() && launch.shown() == proof::regular;
  std::vector<line_tuning> plans;
  const auto offer_items = [&](bool wide, index_t least_items, index_t items) {
    const index_t lanes = is_rows ? std::min<index_t>(power_of_two_within(length_ / least_items), reduction_lanes) : 1;
    plans.push_back({.kernel = wide      ? wide_kernel
                               : is_rows ? plain_rows
                                         : plain_columns,
                     .lanes = static_cast<unsigned>(lanes),
                     .items_each = 2 * lanes * items > length_ ? 0 : static_cast<unsigned>(items)});
  };
  const auto offer = [&](bool wide, index_t least_items, index_t waves) {
    const index_t share = size / (waves * resident * (wide && !is_rows ? 2 : 1));
    offer_items(wide, least_items, std::max(power_of_two_within(share), least_items));
  };
  offer(can_be_wide, size < items_in_flight * resident ? 4 : items_in_flight, 2);
  offer(can_be_wide, items_in_flight, 1);
  offer(can_be_wide, 2 * items_in_flight, 6);
  offer(can_be_wide, 4, 2);
  offer(false, items_in_flight, 2);
  // One wave, even if it is not full, may beat a second kernel for the chunks, or a last wave that is nearly empty.
  const index_t items_in_wave = power_of_two_over(parts_in(size, resident));
  for (const index_t items : {items_in_wave, 2 * items_in_wave}) {
    if (items > items_in_flight) offer_items(can_be_wide, items_in_flight, items);
  }
  return plans;
}

void line_work::follow(const line_tuning& chosen, gpu::attempt& launch) const {
  const std::size_t value_size = code_->tree.value_size;
  const index_t chunk =
      chosen.items_each > 0 ? index_t{chosen.lanes} * chosen.items_each : std::max<index_t>(length_, 1);
  line_plan plan{{},
                 axis_,
                 shift_of(chosen.lanes),
                 0,
                 outer() * inner_,
                 length_,
                 inner_,
                 chunk,
                 std::max<index_t>(parts_in(length_, chunk), 1),
                 nullptr,
                 first_result()};
  for (int axis = 0; axis < space.rank; ++axis) plan.extent[axis] = space.axes[axis].size();
  const index_t tasks = plan.results * plan.chunks;
  if (plan.chunks > 1)
    plan.partials = launch.reserve(static_cast<std::size_t>(tasks) * value_size) + gpu::workspace::zeroed_bytes;
  gpu_box box = gpu::box_for({}, space);
  if (size == 0) box.rank = 0;
  const bool is_wide = chosen.kernel == wide_rows || chosen.kernel == wide_columns;
  const index_t in_block =
      chosen.kernel == wide_columns ? index_t{4} * largest_loop_block : largest_loop_block / chosen.lanes;
  const index_t blocks = std::min(parts_in(tasks, in_block), most_line_blocks);
  gpu::launch_geometry geometry{{static_cast<unsigned>(blocks)}, {largest_loop_block}, 0, !is_wide};
  launch.fit_stages(chosen.kernel, geometry, box);
  launch.start(chosen.kernel, geometry, box, is_wide ? proof::regular : proof::none, {&plan});
  if (plan.chunks == 1) return;

  const index_t members =
      std::min<index_t>(power_of_two_over(plan.chunks / 4), plan.chunks > 512 ? largest_group : reduction_lanes);
  const index_t threads = members > reduction_lanes ? members : largest_loop_block;
  plan.shift = shift_of(members);
  launch.start(
      joined_chunks,
      {{static_cast<unsigned>(parts_in(plan.results, threads / members))}, {static_cast<unsigned>(threads)}, 0, true},
      box, proof::none, {&plan});
}

std::string line_work::name_of(const line_tuning& chosen, gpu::device& /*on*/) const {
  return text(chosen.kernel == wide_rows || chosen.kernel == wide_columns ? "wide " : "",
              are_columns(chosen.kernel) ? "columns" : text("rows/", chosen.lanes),
              chosen.items_each > 0 ? text('x', chosen.items_each) : "");
}

}  // namespace par::detail
