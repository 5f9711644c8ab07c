// The work of a queue of jobs: rounds, each of which reads one list and appends to the other.
#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "gpu/stream_queue.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/stages.hpp"
#include "launch/submit.hpp"
#include "memory/ledger.hpp"
#include "regions/resident_work.hpp"
#include "teams/shared_pool.hpp"
#include "teams/simulated_team.hpp"

#include <par/detail/regions/job_loop.hpp>

#include <algorithm>
#include <array>

namespace par::detail {

constinit thread_local index_t forced_queue_capacity = 0;

namespace {

/// The segments of a queue's two lists.
struct queue_segments {
  queue_segments(backend& on, std::size_t job_size, const std::source_location& where)
      : of{{{on, job_size, noun, where}, {on, job_size, noun, where}}} {}
  std::exception_ptr failure() const { return of[0].failure() ? of[0].failure() : of[1].failure(); }

  static constexpr const char* noun = "the queue of jobs";
  std::array<segment_store, 2> of;
};

class job_work final : public resident_work {
 public:
  job_work(const task& body, const job_code& code, index_t first_count)
      : resident_work(body, code.kernels), code_(&code), first_count_(first_count) {
    traits = {.has_inner_loops = true,
              .least_gpu_threads = largest_loop_block / (code.has_teams ? reduction_lanes : 1)};
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<job_work>(*this); }

  void run_on_host(const void* closure) const override {
    std::atomic<float>& pace = state_of(what).host_nanoseconds_each;
    const stage_request more = stage_requests(what, closure).front();
    const auto flush = [&](int lane) {
      std::byte* const* const buffer = static_cast<std::byte* const*>(more.memory->start) + lane;
      if (*buffer != nullptr) more.close_on_host(more.argument, buffer, 1, 0, 1);
    };
    run_rounds(closure, host_backend(), [&](const raw_list& round, index_t count) {
      const auto run = [&](index_t begin, index_t end, const team_state& team) {
        run_located(space, 0, 1, what.where,
                    [&](index_t& /*failed*/) { code_->run_many(closure, team, round, begin, end); });
        flush(running_lane());
      };
      if (!code_->has_teams)
        return host::run_chunks(pace, count, [&](index_t begin, index_t end) { run(begin, end, {}); });
      if (!run_teams_on_host(pace, count, run)) return;
      for (int lane = 0; lane < host::thread_count(); ++lane) flush(lane);
    });
  }

  void simulate(const void* closure, sim::context& checks) const override {
    index_t rounds = 0;
    const sim::loop_naming naming{[&](index_t position) { return text("job ", position, " of round ", rounds); }, {}};
    run_rounds(closure, checks.device(), [&](const raw_list& round, index_t count) {
      const index_space positions{1, {range(count)}};
      const auto run = [&](const team_state& team, const index_t* index) {
        code_->run_one(closure, team, round, *index);
      };
      if (code_->has_teams) {
        simulate_teams(checks, positions, run, naming);
      } else {
        checks.for_each_index(positions, [&](index_t /*position*/, const index_t* index) { run({}, index); }, naming);
      }
      ++rounds;
    });
  }

  /// The host has to answer while it runs, so no graph can hold it.
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& /*on*/, binding& /*closure*/) const override { return {}; }

 private:
  /// The power of two that is next to `wanted` jobs, within `most_bytes`.
  index_t capacity_for(index_t wanted, std::size_t most_bytes) const {
    if (forced_capacity_ != 0) return forced_capacity_;
    return std::min(power_of_two_over(wanted), power_of_two_within(static_cast<index_t>(most_bytes / code_->job_size)));
  }

  /// Off the GPU. Calls `run_round(jobs, count)` until no job is left.
  void run_rounds(const void* closure, backend& on,
                  const std::function<void(const raw_list&, index_t)>& run_round) const {
    queue_segments segments(on, code_->job_size, what.where);
    const index_t capacity = capacity_for(std::max<index_t>(first_count_, 1 << 14), 16 << 20);
    const aligned_room items(2 * capacity, code_->job_size);
    struct alignas(128) {
      index_t pushed;
    } counter{};
    raw_list round, next;
    code_->redirect(const_cast<void*>(closure), &next);
    for (index_t count = first_count_, side = 0; count > 0; side ^= 1) {
      next = {items.at(side * capacity), &counter.pushed, capacity, &segments.of.at(side)};
      *next.pushed = 0;
      run_round(round, count);
      if (const std::exception_ptr failure = segments.failure()) std::rethrow_exception(failure);
      round = next;
      count = *next.pushed;
    }
    // The stage's last flush comes after these lists have gone.
    code_->redirect(const_cast<void*>(closure), nullptr);
  }

  std::vector<grid_tuning> candidates(gpu::attempt& launch) const override {
    const auto each_one = static_cast<unsigned>(launch.on.device.facts.multiprocessors);
    const unsigned team = code_->has_teams ? reduction_lanes : 1;
    std::vector<grid_tuning> plans;
    const auto offer = [&](unsigned blocks, unsigned size) {
      plans.push_back({0, blocks, largest_loop_block, 0, size});
    };
    offer(code_->has_teams ? all_that_fit : 2 * each_one, team);
    offer(all_that_fit, team);
    // Smaller teams would need more scratch than the launch has checked.
    if (code_->has_teams && scratch_bytes(what) == 0)
      offer(all_that_fit, 8), offer(all_that_fit, 16), offer(each_one, 4);
    offer(each_one, team);
    add_narrower(plans, largest_loop_block, launch);
    return plans;
  }

  void follow(const grid_tuning& chosen, gpu::attempt& launch) const override {
    const unsigned team = code_->has_teams ? chosen.team_size : 1;
    gpu_box box{};
    const gpu::launch_geometry geometry = geometry_for(chosen, launch, box, largest_loop_block / team);
    // A search rarely has more jobs in a round than its largest array has elements, and growing takes a millisecond.
    const index_t capacity = capacity_for(std::max<index_t>(launch.largest_array(), 1 << 20),
                                          std::min<std::size_t>(ledger::of(launch.on.device).limit() / 16, 128 << 20));
    constexpr std::size_t counts_bytes = 1024;
    static_assert(sizeof(job_counts) <= counts_bytes);
    std::byte* const room =
        launch.reserve(counts_bytes + 2 * capacity * code_->job_size) + gpu::workspace::zeroed_bytes;
    launch.on.owner.zero(room, counts_bytes);

    auto* const counts = reinterpret_cast<job_counts*>(room);
    queue_segments segments(launch.on.device, code_->job_size, what.where);
    // The server has to be done with them before they go, whatever is thrown.
    const auto serve = [](gpu::segment_server* server) { server->finish(); };
    const std::unique_ptr<gpu::segment_server, decltype(serve)> server(&launch.on.server, serve);
    for (int side = 0; side < 2; ++side) server->add(segments.of.at(side), &counts->segments[side]);
    const job_plan plan{counts,
                        room + counts_bytes,
                        capacity,
                        segments.of[0].requests,
                        static_cast<std::uint32_t>(std::countr_zero(team)),
                        0};
    launch.start(0, geometry, box, proof::none, {&plan});
    server->serve();
    if (!segments.failure()) return;
    launch.on.owner.note_fallible();
    log_failure({&launch.on.owner, launch.on.owner.next_sequence()},
                {this_thread().id, what.where.file_name(), what.where.line()}, segments.failure());
  }

  std::string name_of(const grid_tuning& chosen, gpu::device& /*on*/) const override {
    return text("jobs ", grid_text(chosen), code_->has_teams ? text(", teams/", chosen.team_size) : "");
  }

  const job_code* code_;
  index_t first_count_, forced_capacity_ = forced_queue_capacity;
};

}  // namespace

void launch_jobs(const task& what, const job_code& code, index_t first_count) {
  if (first_count > 0) submit(job_work(what, code, first_count));
}

}  // namespace par::detail
