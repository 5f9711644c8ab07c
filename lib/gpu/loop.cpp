// A loop on a GPU: pick a shape, and launch it.
#include "core/loop_work.hpp"
#include "core/profile.hpp"
#include "core/settings.hpp"
#include "gpu/event_stamp.hpp"
#include "gpu/fast_path.hpp"
#include "gpu/launcher.hpp"
#include "gpu/loop_site.hpp"

#include <par/detail/once.hpp>

#include <algorithm>

namespace par::detail {
namespace gpu {
namespace {

bool is_tuning() {
  return once([] { return settings::read_flag("PAR_TUNE", true); });
}

/// A loop whose indices can all run at once has nothing to gain from another shape.
bool is_small(index_t size, const device& on) {
  return size <= index_t{on.facts.multiprocessors} * on.hardware.threads_per_multiprocessor && !forced_kernel();
}

std::size_t smallest_element(binding& closure) {
  const auto uses = closure.uses();
  return uses.empty() ? sizeof(float) : std::ranges::min(uses, {}, &use::element_size).element_size;
}

/// One launch of one loop.
class planned_loop {
 public:
  planned_loop(device& on, const loop_code& code, const index_space& space, binding& closure)
      : device_(on),
        space_(space),
        closure_(closure),
        site_(loop_site::of(on, closure.what(), code)),
        bound_(bind_for_gpu(closure)) {}

  void run(launcher& on) {
    const index_t size = space_.size();
    if (is_small(size, device_)) {
      return launch(on, small_loop_shape(size, device_.facts.multiprocessors), on.small_loop_follows);
    }
    const loop_facts facts = gather_facts();
    if (const auto forced = forced_kernel()) {
      return launch(on, {.kernel = is_allowed(*forced, space_, facts) ? *forced : 0});
    }

    std::unique_lock lock(site_.mutex);
    tuner& shapes = site_.tuner_for(closure_.what(), space_, facts, !is_tuning());
    if (const auto trial = on.capturing ? std::nullopt : shapes.wanted_trial()) {
      auto start = std::make_unique<event_stamp>(device_, on.stream);
      launch(on, shapes.shape_at(*trial));
      shapes.start_trial(*trial, size, std::move(start), std::make_unique<event_stamp>(device_, on.stream));
      return;
    }
    const shape best = shapes.best();
    lock.unlock();
    launch(on, best);
  }

  std::optional<std::uint64_t> plan() {
    if (forced_kernel()) return 0;
    const loop_facts facts = gather_facts();
    const std::scoped_lock lock(site_.mutex);
    tuner& shapes = site_.tuner_for(closure_.what(), space_, facts, !is_tuning());
    if (shapes.wanted_trial()) return {};
    return reinterpret_cast<std::uintptr_t>(&shapes.best());
  }

 private:
  loop_facts gather_facts() { return site_.facts_for(prove(device_, closure_, bound_), smallest_element(closure_)); }

  void launch(launcher& on, const shape& form, bool hands_over = false) {
    const kernel& code = site_.kernels.at(form.kernel);
    const std::source_location& where = closure_.what().where;
    for_each_box(form, space_, [&](gpu_box&& box, launch_geometry&& geometry) {
      box.tag = on.tag(where);
      box.can_fail = code.facts.static_shared_bytes >= shared_bytes_of_failing_loop;
      box.hands_over = hands_over;
      geometry.overlapping = code.facts.can_overlap;
      on.launch(code, geometry, parameters_of({&box}, closure_, bound_, loop_kernels[form.kernel].rebuilt()), where);
    });
    if (profile::is_active()) profile::note_shape(shape_name(form));
  }

  device& device_;
  const index_space& space_;
  binding& closure_;
  loop_site& site_;
  const std::byte* bound_;
};

}  // namespace
}  // namespace gpu

void loop_work::load_on_gpu(gpu::device& on) const { gpu::loop_site::of(on, what, *code_); }

void loop_work::run_on_gpu(gpu::launcher& on, binding& closure) const {
  gpu::planned_loop(on.device, *code_, space_, closure).run(on);
}

bool loop_work::is_small_loop(const gpu::device& on) const { return gpu::is_small(size_, on); }

std::optional<std::uint64_t> loop_work::gpu_plan(gpu::device& on, binding& closure) const {
  if (is_small_loop(on)) return 0;
  return gpu::planned_loop(on, *code_, space_, closure).plan();
}

}  // namespace par::detail
