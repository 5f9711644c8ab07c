// The work of par::kernel. On the CPU, each worker thread runs one block at a time.
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "blocks/block.hpp"
#include "blocks/grid_work.hpp"
#include "device/backend.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/stages.hpp"
#include "launch/submit.hpp"
#include "sim/context.hpp"
#include "sim/shuffle.hpp"

#include <algorithm>
#include <deque>
#include <optional>

#include <par/error.hpp>

namespace par::detail::blocks {
namespace {

/// Runs blocks on the calling thread.
class grid_runner final : public sim::thread_names {
 public:
  grid_runner(const host_launch& launch, bool is_cut_short) : launch_(launch), is_cut_short_(is_cut_short) {
    if (launch.simulated != nullptr) order_.emplace(volume(launch.shape.blocks()), launch.simulated->seed);
  }

  /// The blocks whose turns are `begin` up to `end`.
  void run(index_t begin, index_t end) {
    if (launch_.code.cooperative) return run_together();
    block each(launch_, crew_);
    index_t turn = begin;
    while (launch_.simulated == nullptr && turn < end && !each.has_waited()) {
      const xyz<int> first = block_at(turn);
      turn += each.sweep(first, static_cast<int>(std::min<index_t>(end - turn, launch_.grid_dim().x - first.x)));
    }
    for (; turn < end; ++turn) {
      each.start(block_at(turn));
      each.run();
    }
    end_phase();
  }

  std::string group_name(index_t turn) const override {
    return "block " + coordinates_text(block_at(turn), launch_.grid_dim());
  }
  std::string thread_name(int thread) const override {
    return "thread " + coordinates_text(coordinates_of(thread, launch_.block_dim()), launch_.block_dim());
  }
  std::string position(index_t turn, int thread) const override {
    return kernel_position_text(launch_.place_of(block_at(turn), thread), launch_.place());
  }

 private:
  xyz<int> block_at(index_t turn) const { return coordinates_of(order_ ? (*order_)[turn] : turn, launch_.grid_dim()); }

  void end_phase() const {
    if (launch_.simulated == nullptr) return;
    launch_.simulated->checks.judge_unwritten(false);
    launch_.simulated->checks.order.begin_phase();
  }

  void run_together() {
    std::deque<block> all;
    const index_t count = volume(launch_.shape.blocks());
    for (index_t turn = 0; turn < count; ++turn) all.emplace_back(launch_, crew_).start(block_at(turn));
    do {
      for (block& each : all) each.run();
      for (const block& each : all) each.require_same_stop(all.front());
      end_phase();
    } while (!all.front().is_finished());
    unsigned questions = 0;
    for (const block& each : all) questions |= each.questions;
    if (!is_cut_short_ || questions != asks_place) return;
    throw kernel_error(text("par: ", short_grid_text(), "\n  in the kernel at ", launch_.place()));
  }

  const host_launch& launch_;
  bool is_cut_short_;
  std::optional<sim::shuffle> order_;
  crew crew_;
};

class kernel_work final : public grid_work {
 public:
  kernel_work(const task& body, const kernel_code& code, const grid& shape, bool by_count)
      : grid_work(body, shape, by_count, code.cooperative, code.most_threads), code_(&code) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<kernel_work>(*this); }

  void run_on_host(const void* closure) const override {
    const grid shape = grid_on(host_backend());
    const host_launch launch{*code_, closure, shape, host_backend().facts.warp_size, nullptr};
    // A fiber cannot move to another thread halfway, so blocks that wait for each other share one.
    host::run_chunks(state_of(what).host_nanoseconds_each, code_->cooperative ? 1 : volume(shape.blocks()),
                     [&](index_t begin, index_t end) {
                       grid_runner(launch, is_cut_short(shape.blocks().x * shape.threads().x)).run(begin, end);
                     });
  }

  void simulate(const void* closure, sim::context& checks) const override {
    const grid shape = grid_on(simulator_backend());
    const host_launch launch{*code_, closure, shape, checks.warp_size, &checks};
    grid_runner runner(launch, is_cut_short(shape.blocks().x * shape.threads().x));
    const sim::checker::scope checking(checks.checks, runner);
    runner.run(0, volume(shape.blocks()));
  }

 private:
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override {
    return {on.with_large_shared_memory(on.load(what, code_->gpu_kernel))};
  }

  void follow(const gpu::kernel_choice& chosen, gpu::attempt& launch) const override {
    const gpu::launch_geometry geometry = geometry_on(launch.on.device);
    gpu_grid first{{}, geometry.shared_bytes, is_cut_short(index_t{geometry.grid.x} * geometry.block.x)};
    first.box.rank = rank_of_kernel;
    launch.has_unmarked_check = first.is_cut_short;
    // The stages get no shared memory, which is the body's own.
    for (const stage_request& stage : stage_requests(what, launch.bound())) *stage.memory = {};
    launch.start(chosen.kernel, geometry, first.box);
  }

  const kernel_code* code_;
};

}  // namespace
}  // namespace par::detail::blocks

void par::detail::launch_kernel(const task& what, const kernel_code& code, const grid& shape, bool by_count) {
  submit(blocks::kernel_work(what, code, shape, by_count));
}
