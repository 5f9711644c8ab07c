// The work of par::for_each, on each back end.
#include "base/assertion.hpp"
#include "base/settings.hpp"
#include "gpu/planned_work.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "loops/candidates.hpp"
#include "sim/context.hpp"

#include <par/detail/base/once.hpp>
#include <par/detail/loops/loop.hpp>

#include <array>

namespace par::detail {
namespace {

/// The kernel that PAR_SHAPE names.
std::optional<int> forced_kernel() {
  return once([]() -> std::optional<int> {
    std::array<std::string_view, loop_kernel_count + 1> names{};
    for (int number = 0; number < loop_kernel_count; ++number) names.at(number) = loop_kernels[number].name;
    names.back() = "auto";
    const auto choice = settings::read_choice("PAR_SHAPE", names).value_or(loop_kernel_count);
    if (choice == loop_kernel_count) return {};
    return static_cast<int>(choice);
  });
}

class loop_work final : public gpu::planned_work<gpu::shape> {
 public:
  loop_work(const task& body, const loop_code& code, const index_space& indices)
      : planned_work(body, indices, code.kernels), code_(&code) {
    traits = {.cuts = work_traits::cutting::by_rows, .is_plain_loop = code.body.stage_count == 0};
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<loop_work>(*this); }

  void run_on_host(const void* closure) const override {
    host::run_chunks(
        state_of(what).host_nanoseconds_each, size,
        [this, closure](index_t begin, index_t end) {
          run_located(space, begin, end, what.where,
                      [&](index_t& failed) { code_->run_positions(closure, space, begin, end, failed); });
        },
        true);
  }

  void simulate(const void* closure, sim::context& checks) const override {
    checks.for_each_index(space, [&](index_t /*position*/, const index_t* index) { code_->run_index(closure, index); });
  }

  bool is_small_loop(const gpu::device& on) const override { return traits.is_plain_loop && needs_no_tuning(on); }

 private:
  bool fits_at_once(const gpu::device& on) const { return size <= on.resident_threads() && !forced_kernel(); }
  /// A loop whose indices can all run at once gains from another shape only if its body has long loops of its own.
  bool needs_no_tuning(const gpu::device& on) const { return fits_at_once(on) && size <= state_of(what).untuned_size; }

  std::optional<gpu::shape> only_plan(gpu::attempt& launch) const override {
    const index_t owners = launch.scratch_owners();
    if (owners < largest_loop_block) return gpu::shape{.threads = static_cast<unsigned>(owners)};
    if (needs_no_tuning(launch.on.device)) return gpu::small_loop_shape(size, launch.on.device.facts.multiprocessors);
    const auto forced = forced_kernel();
    if (!forced) return {};
    return gpu::shape{.kernel = gpu::is_allowed(*forced, space, launch) ? *forced : 0};
  }

  std::vector<gpu::shape> candidates(gpu::attempt& launch) const override {
    return fits_at_once(launch.on.device) ? gpu::small_loop_candidates(space, launch)
                                          : gpu::candidates_for(space, launch);
  }
  unsigned variant(gpu::attempt& launch) const override { return fits_at_once(launch.on.device) ? 1 : 0; }
  gpu::tuning_rules rules(gpu::attempt& launch) const override {
    return {.stops_if_short = fits_at_once(launch.on.device)};
  }
  void note_first_plan_stays() const override { state_of(what).untuned_size = 2 * size; }

  void follow(const gpu::shape& chosen, gpu::attempt& launch) const override {
    gpu::for_each_box(chosen, space, [&](gpu_box&& box, gpu::launch_geometry&& geometry) {
      box.launches_dependents = launch.on.small_loop_follows && is_small_loop(launch.on.device);
      geometry.overlapping = true;
      launch.fit_stages(chosen.kernel, geometry, box);
      launch.start(chosen.kernel, geometry, box, loop_kernels[chosen.kernel].needs);
    });
  }

  std::string name_of(const gpu::shape& chosen, gpu::device& /*on*/) const override { return gpu::shape_name(chosen); }

  const loop_code* code_;
};

}  // namespace

void launch_loop(const task& what, const loop_code& code, const index_space& space) {
  const loop_work job(what, code, space);
  if (job.size > 0) submit(job);
}

}  // namespace par::detail
