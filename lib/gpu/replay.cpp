#include "gpu/replay.hpp"

#include "device/thread_state.hpp"
#include "gpu/launcher.hpp"
#include "gpu/loop_test.hpp"
#include "gpu/stream_queue.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace par::detail::gpu {
namespace {

/// Launching a graph costs about as much as launching one kernel, so short recordings are repeated inside one.
constexpr index_t loops_in_a_long_graph = 128;
constexpr const char* building = "building a graph";
/// Another thread has waited for the whole device meanwhile.
constexpr status capture_ruined = 901;

void capture_rounds(launcher& on, std::span<const replay_step> steps, index_t rounds) {
  const std::size_t count = steps.size() * static_cast<std::size_t>(rounds);
  for (std::size_t at = 0; at < count; ++at) {
    const replay_step &step = steps[at % steps.size()], &next = steps[(at + 1) % steps.size()];
    on.small_loop_follows = at + 1 < count && next.job->is_small_loop(on.device);
    step.job->run_on_gpu(on, *step.closure);
  }
}

class graph_cache final : public replay_cache, immovable {
 public:
  explicit graph_cache(device& on) : device_(on) {}
  ~graph_cache() override {
    try {
      const device::scope active(device_);
      drop_graphs();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a forked child has no graphs to destroy
    }
  }

  /// Drops the graphs if anything that they froze has changed. False while a step has to be launched directly.
  bool refresh(launcher& on, std::span<const replay_step> steps) {
    latest_.assign({reinterpret_cast<std::uintptr_t>(&on.owner), this_thread().id, on.owner.room.generation(),
                    on.owner.scratch.generation(), on.owner.images.generation()});
    for (const replay_step& step : steps) {
      const auto plan = step.job->gpu_plan(on, *step.closure);
      if (!plan) return false;
      latest_.push_back(*plan);
      for (const use& each : step.closure->uses()) latest_.push_back(reinterpret_cast<std::uintptr_t>(each.address));
    }
    if (latest_ != frozen_) {
      drop_graphs();
      frozen_ = latest_;
    }
    return true;
  }

  /// Returns how many rounds it launched: none if it could not make the graph.
  index_t launch(stream_queue& on, std::span<const replay_step> steps, index_t times) {
    const index_t long_rounds = loops_in_a_long_graph / std::ssize(steps);
    const bool is_long = long_rounds > 1 && times >= long_rounds;
    executable_handle& graph = is_long ? long_graph_ : single_graph_;
    const index_t rounds = is_long ? long_rounds : 1;
    if (graph == nullptr) graph = capture(on, steps, rounds);
    if (graph == nullptr) return 0;
    if (can_fail_) begin_fallible_replay(on);
    device_.check(device_.api.launch_graph(graph, static_cast<stream_handle>(on.native())), "launching a graph");
    return rounds;
  }

  /// Returns how many rounds ran: none if it could not make the graph.
  index_t run_until(stream_queue& on, std::span<const replay_step> steps, const loop_state& state) {
    if (!has_tried_loop_ && device_.loop_test() != nullptr) loop_graph_ = capture_loop(on, steps);
    has_tried_loop_ = true;
    if (loop_graph_ == nullptr) return 0;
    begin_fallible_replay(on);
    on.upload(on.faults().loop_room(), &state, sizeof state);
    device_.check(device_.api.launch_graph(loop_graph_, static_cast<stream_handle>(on.native())), "launching a graph");
    loop_state after{};
    on.download(&after, on.faults().loop_room(), sizeof after);
    return state.rounds_left - after.rounds_left;
  }

 private:
  static void begin_fallible_replay(stream_queue& on) {
    on.prepare_for_failure();
    on.faults().begin_replay(on.next_sequence());
  }

  /// Null if the driver refuses, as it does a body that allocates.
  executable_handle capture_loop(stream_queue& on, std::span<const replay_step> steps) {
    driver& api = device_.api;
    const auto [lock, side_stream] = device_.side_stream();
    launcher capturing(on, side_stream);
    graph_handle whole = nullptr, body = nullptr;
    std::uint64_t condition = 0;
    status result = api.begin_loop(device_.context(), side_stream, whole, condition);
    if (result == success) {
      const std::byte* state = on.faults().loop_room();
      const void* failed = &on.faults().counters()->last_failed;
      std::array<void*, 3> parameters{&condition, static_cast<void*>(&state), static_cast<void*>(&failed)};
      try {
        capture_rounds(capturing, steps, 1);
        result = api.launch(device_.loop_test(), {}, side_stream, parameters.data());
      } catch (const error&) {
        // The plain replay that follows reports it, if it is the body's own.
        result = capture_ruined;
      }
      result |= api.end_capture(side_stream, &body);
    }
    executable_handle executable = nullptr;
    if (result == success) result = api.instantiate_graph(&executable, whole, 0);
    if (whole != nullptr) api.destroy_graph(whole);
    return result == success ? executable : nullptr;
  }

  executable_handle capture(stream_queue& on, std::span<const replay_step> steps, index_t rounds) {
    driver& api = device_.api;
    // A stream of its own: other threads may be using the real one, and a failure here leaves that one usable.
    const auto [lock, side_stream] = device_.side_stream();
    launcher capturing(on, side_stream);
    graph_handle graph = nullptr;
    device_.check(api.begin_capture(side_stream, driver::capture_without_restrictions), building);
    try {
      capture_rounds(capturing, steps, rounds);
    } catch (...) {
      const status ending = api.end_capture(side_stream, &graph);
      if (ending == success) api.destroy_graph(graph);
      if (ending == capture_ruined) return nullptr;
      throw;
    }
    can_fail_ |= capturing.has_captured_check;
    const status ending = api.end_capture(side_stream, &graph);
    if (ending == capture_ruined) return nullptr;
    device_.check(ending, building);
    executable_handle executable = nullptr;
    const status result = api.instantiate_graph(&executable, graph, 0);
    api.destroy_graph(graph);
    device_.check(result, building);
    return executable;
  }

  void drop_graphs() {
    has_tried_loop_ = false;
    for (executable_handle* const graph : {&single_graph_, &long_graph_, &loop_graph_}) {
      if (*graph != nullptr) device_.api.destroy_executable(std::exchange(*graph, nullptr));
    }
  }

  device& device_;
  std::vector<std::uint64_t> frozen_, latest_;
  executable_handle single_graph_ = nullptr, long_graph_ = nullptr, loop_graph_ = nullptr;
  bool has_tried_loop_ = false, can_fail_ = false;
};

}  // namespace

index_t replay_until(stream_queue& on, std::span<const replay_step> steps, index_t most, const std::byte* flag,
                     std::uint64_t bits, std::unique_ptr<replay_cache>& cache) {
  if (!cache) cache = std::make_unique<graph_cache>(on.gpu());
  auto& graphs = static_cast<graph_cache&>(*cache);
  launcher direct(on, static_cast<stream_handle>(on.native()));
  if (!graphs.refresh(direct, steps)) return 0;
  const auto address = reinterpret_cast<std::uintptr_t>(flag);
  return graphs.run_until(on, steps, {address / 8 * 8, bits << address % 8 * 8, most});
}

void replay(stream_queue& on, std::span<const replay_step> steps, index_t times, std::unique_ptr<replay_cache>& cache) {
  if (!cache) cache = std::make_unique<graph_cache>(on.gpu());
  auto& graphs = static_cast<graph_cache&>(*cache);
  launcher direct(on, static_cast<stream_handle>(on.native()));
  while (times > 0) {
    if (const index_t rounds = graphs.refresh(direct, steps) ? graphs.launch(on, steps, times) : 0) {
      times -= rounds;
    } else {
      for (const replay_step& step : steps) step.job->run_on_gpu(direct, *step.closure);
      --times;
    }
  }
}

}  // namespace par::detail::gpu
