// The work of par::for_each, on each back end.
#include "base/assertion.hpp"
#include "base/settings.hpp"
#include "host/parallel.hpp"
#include "launch/launch.hpp"
#include "launch/site.hpp"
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

class loop_work final : public gpu::planned_work {
 public:
  loop_work(const task& body, const loop_code& code, const index_space& indices)
      : planned_work(body, indices), code_(&code) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<loop_work>(*this); }

  bool check(const signature& body, backend& /*on*/) const override {
    check_indices(space, body, what.where);
    return true;
  }

  division divide(const backend& /*on*/) const override { return division::by_rows(space); }
  std::unique_ptr<work> piece(index_t begin, index_t end) const override {
    return std::make_unique<loop_work>(what, *code_, rows_between(begin, end));
  }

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

  /// A loop whose indices can all run at once has nothing to gain from another shape.
  bool is_small_loop(const gpu::device& on) const override { return size <= on.resident_threads() && !forced_kernel(); }

  index_t plain_indices() const override { return size; }

 private:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override { return load_each(on, code_->kernels); }

  std::optional<gpu::plan> only_plan(gpu::attempt& launch) const override {
    if (is_small_loop(launch.on.device)) return gpu::small_loop_shape(size, launch.on.device.facts.multiprocessors);
    const auto forced = forced_kernel();
    if (!forced) return {};
    return gpu::plan{.kernel = gpu::is_allowed(*forced, space, launch) ? *forced : 0};
  }

  std::vector<gpu::plan> candidates(gpu::attempt& launch) const override { return gpu::candidates_for(space, launch); }

  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override {
    gpu::for_each_box(chosen, space, [&](gpu_box&& box, gpu::launch_geometry&& geometry) {
      box.hands_over = launch.on.small_loop_follows && is_small_loop(launch.on.device);
      geometry.overlapping = true;
      launch.start(chosen.kernel, geometry, box, loop_kernels[chosen.kernel].needs);
    });
  }

  std::string name_of(const gpu::plan& chosen, gpu::device& /*on*/) const override { return gpu::shape_name(chosen); }

  const loop_code* code_;
};

}  // namespace

void launch_loop(const task& what, const loop_code& code, const index_space& space) {
  const loop_work job(what, code, space);
  if (job.size > 0) submit(job);
}

}  // namespace par::detail
