// The code that calls a body with its team, on each device.
#pragma once

#include <par/config.hpp>
#include <par/detail/gpu/kernel_entry.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/loops/loop_kernels.hpp>
#include <par/detail/teams/gpu_inner_loops.hpp>
#include <par/detail/teams/team_loop.hpp>

#include <cstddef>
#include <type_traits>

namespace par {
class team;
}

namespace par::detail {

/// par::team, looked up only once a template is used, since <par/teams.hpp> defines it after this file.
template <class Any>
using dependent_team = std::conditional_t<sizeof(Any) != 0, team, void>;

template <int Rank>
using team_parameters = typename repeated_index<Rank>::template after<team>;

/// Adapts a closure to the loops over plain indices, by putting a team in front of them. `Held` may be a reference.
template <class Held>
struct with_team {
  Held body;
  team_state state;

  PAR_DETAIL_PASSES_ON ~with_team() = default;
  PAR_DETAIL_PASSES_ON with_team copy_in_line() const {
    if constexpr (std::is_reference_v<Held>) {
      return *this;
    } else {
      return {body.copy_in_line(), {{}, 0, false, state.helper}};
    }
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON void on_host(const Indices&... indices) const {
    static_cast<void>(body.on_host(dependent_team<Held>(state), indices...));
  }
#if PAR_DETAIL_GPU_COMPILER
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE void on_device(const Indices&... indices) const {
    static_cast<void>(body.on_device(dependent_team<Held>(state), indices...));
  }
#endif
};

template <class Held, class... Indices>
struct parameters_of<with_team<Held>, type_list<Indices...>> {
  template <std::size_t Axis>
  using index_type =
      typename parameters_of<std::remove_cvref_t<Held>, type_list<team, Indices...>>::template index_type<Axis + 1>;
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

template <class Closure, int Rank, int Kernel>
struct team_entry : basic_entry<Closure, team_plan, Kernel == wide_lanes || Kernel == wide_block,
                                Kernel >= plain_block ? largest_group : largest_loop_block, true> {
  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const team_plan& plan) {
    constexpr bool is_block = Kernel >= plain_block, is_wide = team_entry::is_wide;
    const std::uint32_t shift = plan.shift;
    const std::uint32_t number = is_block ? blockIdx.x : blockIdx.x * (blockDim.x >> shift) + (threadIdx.x >> shift);
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body, number);
    // A spare team gets no position, but must not return: see stage_scope.
    if (!has_stages<Closure> && number >= plan.teams) return;
    const std::uint32_t end = has_stages<Closure> && number >= plan.teams ? 0 : box.total;
    const thread_group threads = is_block ? thread_group::of_block() : thread_group::of_lanes(1U << shift);
    const with_team<const Closure&> member{own, {threads, plan.zero, is_wide, nullptr, stages.channel_to(own)}};
    join_team(member.state, shift);
#pragma unroll 1
    for (std::uint32_t position = number; position < end; position += plan.teams) {
      if (is_wide && threadIdx.x == 0 && plan.ahead.bytes > 0) prefetch_rows(plan.ahead, position, blockDim.x >> shift);
      note_position(box, position);
      device_loop<with_team<const Closure&>, Rank>::run_position(member, box, position);
      // The next index must not write the scratch while a member still reads it.
      if constexpr (Closure::has_scratch) threads.sync();
    }
  }
};
PAR_DETAIL_END_UNROLLING
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class Closure, int Rank>
PAR_DETAIL_PER_MODULE team_code compile_teams() {
  static site memory;
  team_code code{make_body_type<Closure, team_parameters<Rank>, Rank>(memory), nullptr, nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.run_positions = [](const void* closure, const team_state& state, const index_space& space, index_t begin,
                            index_t end, index_t& failed) {
      using member = with_team<held_for_copying<Closure>>;
      const member own{*static_cast<const Closure*>(closure), state};
      host_loop<member, Rank>::run_positions(&own, space, begin, end, failed);
    };
    code.run_index = [](const void* closure, const team_state& state, const index_t* index) {
      const with_team<const Closure&> own{*static_cast<const Closure*>(closure), state};
      host_loop<with_team<const Closure&>, Rank>::run_index(&own, index);
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_entries<Closure, Rank, team_entry, plain_lanes, wide_lanes, plain_block, wide_block>(code.kernels);
#endif
  return code;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
