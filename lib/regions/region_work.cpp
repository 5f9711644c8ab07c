// The work of a region.
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "reductions/result.hpp"
#include "regions/resident_work.hpp"
#include "teams/shared_pool.hpp"
#include "teams/simulated_team.hpp"

#include <algorithm>

namespace par::detail {

constinit thread_local bool last_region_waited_before_loops = false;

namespace {

/// A kernel for larger blocks has fewer registers.
constexpr int harmless_region_spill_bytes = 64;

struct region_result {
  void* value;
  gpu::mailbox::lease mailbox;
};

class region_work final : public resident_work {
 public:
  region_work(const task& body, const region_code& code, region_result* result)
      : resident_work(body, code.kernels), code_(&code), result_(result) {
    traits = {.has_inner_loops = true, .is_one_team = true, .most_gpu_threads = largest_group};
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<region_work>(*this); }

  void run_on_host(const void* closure) const override {
    // Each inner loop has a pace of its own, which decides whether the pool shares it.
    std::atomic<float> unknown_pace{0};
    run_teams_on_host(unknown_pace, 1, [&](index_t /*first*/, index_t /*last*/, const team_state& team) {
      run_located(space, 0, 1, what.where, [&](index_t& /*failed*/) { code_->run(closure, team, value()); });
    });
  }

  void simulate(const void* closure, sim::context& checks) const override {
    simulate_teams(checks, space,
                   [&](const team_state& team, const index_t* /*index*/) { code_->run(closure, team, value()); });
  }

  // HIP does not capture a cooperative launch: it runs it at once.
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& on, binding& closure) const override {
    return on.device.facts.gpu == gpu_vendor::hip ? std::nullopt : resident_work::gpu_plan(on, closure);
  }

 private:
  void* value() const { return result_ != nullptr ? result_->value : nullptr; }
  task probed_task() const { return {&code_->between_loops, what.closure, what.where}; }

  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override {
    if (code_->between_loops.probe_kernel != nullptr) {
      delete state_of(probed_task()).usages.at(on.slot).exchange(new body_usage(on.ask_usage(probed_task())));
    }
    return resident_work::load_kernels(on);
  }

  bool uses_arrays_between_loops(gpu::attempt& launch) const {
    const body_usage* const usage = state_of(probed_task()).usages.at(launch.on.device.slot);
    // Without the proof, a pointer or another handle may reach the same elements.
    if (usage == nullptr || launch.shown() == proof::none) return true;
    return std::ranges::any_of(launch.closure.uses(),
                               [&](const use& each) { return each.writes && usage->used.has(each.position); });
  }

  static bool is_allowed(int kernel, gpu::attempt& launch) {
    return kernel == plain_region ||
           (launch.shown() == proof::regular && launch.is_usable(kernel, harmless_region_spill_bytes));
  }

  std::optional<grid_tuning> only_plan(gpu::attempt& launch) const override {
    auto forced = resident_work::only_plan(launch);
    if (forced && launch.shown() != proof::regular) forced->kernel = plain_region;
    if (forced) forced->block_threads = std::min(forced->block_threads, region_kernels[forced->kernel].most_threads);
    return forced;
  }

  std::vector<grid_tuning> candidates(gpu::attempt& launch) const override {
    constexpr index_t long_loop = index_t{1} << 22;
    const auto each_one = static_cast<unsigned>(launch.on.device.facts.multiprocessors);
    launch.advise_if_unusable(wide1_region, harmless_region_spill_bytes);
    std::vector<grid_tuning> plans;
    const auto offer = [&](int kernel, unsigned blocks, unsigned threads) {
      if (is_allowed(kernel, launch)) plans.push_back({kernel, blocks, threads});
    };
    if (launch.largest_array() >= long_loop) offer(wide4_region, all_that_fit, 1024);
    offer(striped_region, each_one, 1024);
    offer(wide1_region, all_that_fit, 256);
    offer(plain_region, all_that_fit, 512);
    offer(striped_region, all_that_fit, 1024);
    offer(wide4_region, all_that_fit, 1024);
    offer(wide4_region, each_one, 512);
    // Three blocks of 256 threads may fit where one of 512 does.
    offer(plain_region, all_that_fit, 256);
    const int narrow = is_allowed(striped_region, launch) ? striped_region : plain_region;
    offer(narrow, each_one, 256);
    offer(narrow, each_one, 512);
    add_narrower(plans, region_kernels[narrow].most_threads, launch);
    return plans;
  }

  void follow(const grid_tuning& chosen, gpu::attempt& launch) const override {
    gpu_box box{};
    const gpu::launch_geometry geometry = geometry_for(chosen, launch, box, 1);
    std::byte* const nodes =
        launch.reserve(2 * region_memory::node_bytes * geometry.grid.x) + gpu::workspace::zeroed_bytes;
    region_plan plan{{nodes, last_region_waited_before_loops = uses_arrays_between_loops(launch)}, nullptr, 0, 0};
    if (result_ != nullptr) {
      result_->mailbox = gpu::mailbox::take(launch.on.owner);
      plan.mailbox = result_->mailbox->items();
      plan.ticket = result_->mailbox->open(code_->value_size);
    }
    launch.start(chosen.kernel, geometry, box, region_kernels[chosen.kernel].is_wide ? proof::regular : proof::none,
                 {&plan});
  }

  std::string name_of(const grid_tuning& chosen, gpu::device& /*on*/) const override {
    return text(region_kernels[chosen.kernel].name, ' ', grid_text(chosen),
                last_region_waited_before_loops ? ", 2 barriers a loop" : "");
  }

  const region_code* code_;
  region_result* result_;
};

}  // namespace

void launch_region(const task& what, const region_code& code, void* value) {
  if (value == nullptr) return static_cast<void>(submit(region_work(what, code, nullptr)));
  if (is_recording()) require_host_access(text("the result of the region at ", place_text(what.where)));
  region_result result{value, {}};
  region_work job(what, code, &result);
  submit_and_wait(job, result.mailbox, value, code.value_size, true);
}

}  // namespace par::detail
