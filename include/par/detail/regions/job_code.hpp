// The code that calls a body for each job, on each device.
#pragma once

#include <par/append_buffer.hpp>
#include <par/config.hpp>
#include <par/detail/gpu/kernel_entry.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/regions/job_loop.hpp>
#include <par/teams.hpp>

#include <type_traits>

namespace par::detail {

/// The body's `more` is the first argument of its closure, and so has a stage as any appender does.
template <class Job>
struct job_appender {
  using stage = typename passing<appender<Job>>::stage;

  static appender<Job> make() { return {}; }
  PAR_FN PAR_DETAIL_INLINE static const appender<Job>& in(const slot<0, appender<Job>>& closure) {
    return closure.value;
  }
  static void redirect(slot<0, appender<Job>>& closure, const raw_list* list) { closure.value.queue_ = list; }
};

template <class Job, bool HasTeams>
using job_parameters = std::conditional_t<HasTeams, type_list<team, Job>, type_list<Job>>;

template <class Job, bool HasTeams, class Loop>
struct job_closure : Loop {
  using job_type = Job;
  static constexpr bool has_teams = HasTeams;

  view<const Job> first;

  PAR_DETAIL_PASSES_ON ~job_closure() = default;
  PAR_DETAIL_PASSES_ON job_closure copy_in_line() const { return Loop::template copy_in_line_with<job_closure>(first); }

  /// `round` has no items for the first jobs.
  PAR_FN PAR_DETAIL_PASSES_ON void run([[maybe_unused]] const team_state& state, const raw_list& round,
                                       index_t position) const {
    const Job job = round.items != nullptr ? *room_at<const Job>(round, position) : first[position];
#if PAR_DETAIL_DEVICE_PASS
    if constexpr (HasTeams) static_cast<void>(this->on_device(team(state), job));
    if constexpr (!HasTeams) static_cast<void>(this->on_device(job));
#else
    if constexpr (HasTeams) static_cast<void>(this->on_host(team(state), job));
    if constexpr (!HasTeams) static_cast<void>(this->on_host(job));
#endif
  }
};

template <class Job, bool HasTeams, class Loop, class Leading>
struct parameters_of<job_closure<Job, HasTeams, Loop>, Leading> : parameters_of<Loop, Leading> {};

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
template <class Closure, int /*Rank*/, int /*Kernel*/>
struct job_entry : basic_entry<Closure, job_plan, false, largest_loop_block, Closure::has_teams> {
  using job = typename Closure::job_type;
  using more = job_appender<job>;

  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const job_plan& plan) {
    if (box.can_fail) note_box(box);
    const std::uint32_t shift = Closure::has_teams ? plan.shift : 0;
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body, (blockIdx.x * blockDim.x + threadIdx.x) >> shift);
    index_t count = own.first.size();
    raw_list round;
#pragma unroll 1
    for (unsigned side = 0, counter = 0; count > 0; side ^= 1) {
      const raw_list next{plan.items + side * plan.capacity * sizeof(job), &plan.counts->pushed[counter], plan.capacity,
                          &plan.counts->segments[side], plan.requests + side};
      counter = counter == 2 ? 0 : counter + 1;
      if (blockIdx.x == 0 && threadIdx.x == 0) plan.counts->pushed[counter] = 0;
      more::stage::redirect(more::in(own), next);
      run_round(own, {{}, plan.zero, false, nullptr, stages.channel_to(own)}, shift, round, count);
      more::stage::empty(more::in(own));
      grid_barrier(box);
      round = next;
      count = is_whole(next) ? *next.pushed : 0;
    }
  }

 private:
  __device__ PAR_DETAIL_INLINE static void run_round(const Closure& own, team_state state, std::uint32_t shift,
                                                     const raw_list& round, index_t count) {
    index_t position = spread_thread_number() >> shift, step = gridDim.x * blockDim.x >> shift;
    if constexpr (Closure::has_teams) {
      // With few jobs, each can have a block. Scratch was given to the smaller teams.
      const bool is_block = !Closure::has_scratch && count <= 2 * gridDim.x;
      if (is_block) position = blockIdx.x, step = gridDim.x;
      state.threads = is_block ? thread_group::of_block() : thread_group::of_lanes(1U << shift);
      join_team(state, __ffs(static_cast<int>(state.threads.size)) - 1);
    }
#pragma unroll 1
    for (; position < count; position += step) {
      own.run(state, round, position);
      // The next job must not write the scratch while a member still reads it.
      if constexpr (Closure::has_teams && Closure::has_scratch) state.threads.sync();
    }
  }
};
PAR_DETAIL_END_UNROLLING
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class Closure>
PAR_DETAIL_PER_MODULE job_code compile_jobs() {
  using job = typename Closure::job_type;
  static site memory;
  job_code code{make_body_type<Closure, job_parameters<job, Closure::has_teams>, 0>(memory),
                sizeof(job),
                Closure::has_teams,
                nullptr,
                nullptr,
                nullptr,
                {}};
  if constexpr (Closure::runs_on_host) {
    code.redirect = [](void* closure, const raw_list* list) {
      job_appender<job>::redirect(*static_cast<Closure*>(closure), list);
    };
    code.run_many = [](const void* closure, const team_state& state, const raw_list& round, index_t begin, index_t end)
                        PAR_DETAIL_FLATTEN {
                          with_bound_copy<Closure>(closure, [&](const Closure& body) {
                            for (index_t position = begin; position < end; ++position) body.run(state, round, position);
                          });
                        };
    code.run_one = [](const void* closure, const team_state& state, const raw_list& round, index_t position) {
      static_cast<const Closure*>(closure)->run(state, round, position);
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_entries<Closure, 0, job_entry, 0>(code.kernels);
#endif
  return code;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
