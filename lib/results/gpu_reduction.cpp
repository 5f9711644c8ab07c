// A reduction on a GPU: pick a kernel and a grid. Neither changes the result.
#include "core/failures.hpp"
#include "core/launch.hpp"
#include "core/profile.hpp"
#include "core/site.hpp"
#include "core/text.hpp"
#include "gpu/fast_path.hpp"
#include "gpu/launcher.hpp"
#include "gpu/stream_queue.hpp"
#include "results/mailbox.hpp"
#include "results/reduction_work.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>

namespace par::detail {
namespace gpu {
namespace {

/// Enough to balance the load, and few enough for the last block to combine quickly.
constexpr index_t chunks_for_each_multiprocessor = 8;
/// The compiler spills a few words to keep more threads resident. More means an array that left the registers.
constexpr int harmless_spill_bytes = 32;
constexpr index_t most_reduction_blocks = index_t{1} << 20;
constexpr index_t largest_overlapping_reduction = index_t{1} << 16;

struct reduction_site final : gpu_site {
  static reduction_site& of(device& on, const task& what, const reduction_code& code) {
    return site_on_gpu<reduction_site>(what, on.slot, on, what, code);
  }

  reduction_site(device& on, const task& what, const reduction_code& code) {
    const device::scope active(on);
    for (int number = 0; number < reduction_kernel_count; ++number) {
      if (code.kernels[number] != nullptr) kernels.at(number) = on.load(what, code.kernels[number]);
    }
  }

  bool is_usable(int number) const {
    const kernel& code = kernels.at(number);
    return code.function != nullptr &&
           code.facts.local_bytes <= kernels[plain_reduction].facts.local_bytes + harmless_spill_bytes;
  }

  std::array<kernel, reduction_kernel_count> kernels;
};

index_t positions_in_pass(int number) {
  return index_t{reduction_block} * reduction_kernels[number].rows * reduction_kernels[number].columns;
}

int choose_kernel(device& on, const reduction_site& site, const index_space& space, binding& closure,
                  const std::byte* bound) {
  // Fewer blocks would leave the device idle under a heavy body.
  const auto suits = [&](int number) {
    return site.is_usable(number) && space.size() / positions_in_pass(number) >= on.facts.multiprocessors;
  };
  const range& first = space.axes[0];
  if (suits(wide_reduction) && first.step() == 1 && first.first() % reduction_kernels[wide_reduction].columns == 0 &&
      prove(on, closure, bound) == proof::regular) {
    return wide_reduction;
  }
  const bool divides_quickly = space.rank == 1 || space.size() <= INT32_MAX;
  return suits(striped_reduction) && divides_quickly ? striped_reduction : plain_reduction;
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

bool can_fail(const kernel& code, int number, std::size_t value_size) {
  const unsigned each_warp = 1 + (reduction_kernels[number].rows > 1 ? most_reduction_passes : 0);
  const auto warp_values = static_cast<int>(reduction_block / reduction_lanes * each_warp * words_in(value_size) * 4);
  return code.facts.static_shared_bytes - warp_values >= shared_bytes_of_failing_loop;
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

void reduction_work::load_on_gpu(gpu::device& on) const { gpu::reduction_site::of(on, what, *code_); }

void reduction_work::run_on_gpu(gpu::launcher& on, binding& closure) const {
  const gpu::reduction_site& site = gpu::reduction_site::of(on.device, what, *code_);
  const std::byte* const bound = gpu::bind_for_gpu(closure);
  const int number = gpu::choose_kernel(on.device, site, space_, closure, bound);
  const gpu::kernel& code = site.kernels.at(number);
  const bool rebuilt = number == wide_reduction;

  gpu_box box = gpu::reduction_box(space_);
  box.tag = on.tag(what.where);
  box.can_fail = gpu::can_fail(code, number, code_->value_size);
  reduction_plan plan = gpu::plan_for(on.device, number, space_);
  mailbox_->open(on.owner, plan, code_->value_size);
  const gpu::launch_geometry geometry{
      .grid = {static_cast<unsigned>(std::min(plan.chunks, gpu::most_reduction_blocks))},
      .block = {reduction_block},
      .overlapping = !rebuilt && size_ <= gpu::largest_overlapping_reduction && code.facts.can_overlap};
  on.launch(code, geometry, gpu::parameters_of({&box, &plan, value_}, closure, bound, rebuilt), what.where);
  if (profile::is_active()) profile::note_shape(reduction_kernels[number].name);
}

void reduction_work::run_and_wait_on_gpu(queue& on) {
  auto& stream = static_cast<gpu::stream_queue&>(on);
  const gpu::mailbox::lease mailbox = gpu::mailbox::take(stream);
  mailbox_ = mailbox.get();
  submit_to(on, *this);
  const mark launched{&on, on.next_sequence() - 1};
  const bool arrived = mailbox->receive(stream, value_, code_->value_size);
  throw_failure_behind(launched);
  // A stream reports one failure at a time, and another thread has had this one.
  if (!arrived) throw kernel_error(text("par: a body failed in the reduction at ", place_text(what.where)));
}

}  // namespace par::detail
