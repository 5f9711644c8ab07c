// The code that calls a body with its team, on each device. `Team` is par::team, which is defined later.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/team_note.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/loops/loop_kernels.hpp>
#include <par/detail/teams/team_loop.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace par::detail {

template <class Team, int Rank>
using team_parameters = typename repeated_index<Rank>::template after<Team>;

/// Adapts a closure to the loops over plain indices, by putting a team in front of them. `Held` may be a reference.
template <class Team, class Held>
struct with_team {
  Held body;
  team_state team;

  PAR_DETAIL_PASSES_ON ~with_team() = default;
  PAR_DETAIL_PASSES_ON with_team copy_in_line() const {
    if constexpr (std::is_reference_v<Held>) {
      return *this;
    } else {
      return {body.copy_in_line(), {{}, 0, false, team.helper}};
    }
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON void on_host(const Indices&... indices) const {
    static_cast<void>(body.on_host(Team(team), indices...));
  }
#if PAR_DETAIL_GPU_COMPILER
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE void on_device(const Indices&... indices) const {
    static_cast<void>(body.on_device(Team(team), indices...));
  }
#endif
};

template <class Team, class Held, class... Indices>
struct parameters_of<with_team<Team, Held>, type_list<Indices...>> {
  template <std::size_t Axis>
  using index_type =
      typename parameters_of<std::remove_cvref_t<Held>, type_list<Team, Indices...>>::template index_type<Axis + 1>;
};

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
/// Prefetches for a block that is about to take `count` positions. The request never goes past the array's end.
__device__ PAR_DETAIL_INLINE void prefetch_rows(const read_ahead& array, std::uint32_t first, std::uint32_t count) {
  constexpr std::uint32_t unit = wide_bytes;
  const std::uint64_t begin = (std::uint64_t{first} * array.bytes_each + array.lead_bytes) / unit * unit;
  if (begin >= array.bytes) return;
  const std::uint64_t wanted = (count * array.bytes_each + unit - 1) / unit * unit, left = array.bytes - begin;
  prefetch_bytes(array.start + begin, static_cast<std::uint32_t>(left < wanted ? left : wanted));
}

template <class Team, class Closure, int Rank, bool Block, bool Wide>
__device__ PAR_DETAIL_INLINE void run_teams([[maybe_unused]] const Closure& body, [[maybe_unused]] const gpu_box& box,
                                            [[maybe_unused]] const team_plan& plan) {
#if PAR_DETAIL_DEVICE_PASS
  const std::uint32_t shift = plan.shift;
  const std::uint32_t number = Block ? blockIdx.x : blockIdx.x * (blockDim.x >> shift) + (threadIdx.x >> shift);
  stage_scope<Closure> stages(box);
  const Closure& own = stages.open(body, number);
  if (number >= plan.teams) return;
  const thread_group threads = Block ? thread_group::of_block() : thread_group::of_lanes(1U << shift);
  note_team(shift, threads.first_thread());
  const with_team<Team, const Closure&> team{own, {threads, plan.zero, Wide, nullptr, stages.channel_to(own)}};
  team.team.mute_followers(true);
#pragma unroll 1
  for (std::uint32_t position = number; position < box.total; position += plan.teams) {
    if (Wide && threadIdx.x == 0 && plan.ahead.bytes > 0) prefetch_rows(plan.ahead, position, blockDim.x >> shift);
    note_position(box, position);
    device_loop<with_team<Team, const Closure&>, Rank>::run_position(team, box, position);
    // The next index must not write the scratch while a member still reads it.
    if constexpr (Closure::has_scratch) threads.sync();
  }
#endif
}

template <class Team, class Closure, int Rank, bool Block>
__global__ void __launch_bounds__(Block ? largest_group : largest_loop_block)
    plain_teams(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE team_plan plan,
                const PAR_DETAIL_IN_PLACE Closure body) {
  declare_wide_kernel<false, true>();
  run_teams<Team, Closure, Rank, Block, false>(body, box, plan);
}

template <class Team, class Closure, int Rank, bool Block, class... Words>
__global__ void __launch_bounds__(Block ? largest_group : largest_loop_block)
    wide_teams(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE team_plan plan,
               Words* __restrict__... words) {
  (lanes::publish(words), ...);
  const rebuilt_closure<Closure, true, true, Words...> body(words...);
  run_teams<Team, Closure, Rank, Block, true>(body.get(), box, plan);
}

template <class Team, class Closure, int Rank, std::size_t... Words>
void list_team_kernels(const void** kernels, std::index_sequence<Words...>) {
  kernels[plain_lanes] = reinterpret_cast<const void*>(&plain_teams<Team, Closure, Rank, false>);
  kernels[plain_block] = reinterpret_cast<const void*>(&plain_teams<Team, Closure, Rank, true>);
  if constexpr (sizeof...(Words) > 0) {
    kernels[wide_lanes] =
        reinterpret_cast<const void*>(&wide_teams<Team, Closure, Rank, false, typename restrict_word<Words>::type...>);
    kernels[wide_block] =
        reinterpret_cast<const void*>(&wide_teams<Team, Closure, Rank, true, typename restrict_word<Words>::type...>);
  }
}
PAR_DETAIL_END_UNROLLING
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class Team, class Closure, int Rank>
PAR_DETAIL_PER_MODULE team_code compile_teams() {
  static site memory;
  team_code code{make_body_type<Closure, team_parameters<Team, Rank>, Rank>(memory), nullptr, nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.run_positions = [](const void* closure, const team_state& team, const index_space& space, index_t begin,
                            index_t end, index_t& failed) {
      using member = with_team<Team, held_for_copying<Closure>>;
      const member own{*static_cast<const Closure*>(closure), team};
      host_loop<member, Rank>::run_positions(&own, space, begin, end, failed);
    };
    code.run_index = [](const void* closure, const team_state& team, const index_t* index) {
      const with_team<Team, const Closure&> own{*static_cast<const Closure*>(closure), team};
      host_loop<with_team<Team, const Closure&>, Rank>::run_index(&own, index);
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_team_kernels<Team, Closure, Rank>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
