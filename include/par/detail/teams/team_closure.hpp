// A closure whose body gets a team or scratch, and the code that runs it on each device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/device/team_note.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/loops/loop_kernels.hpp>
#include <par/detail/teams/team_loop.hpp>
#include <par/view.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace par::detail {

/// Has the size of a piece of scratch, and no elements yet.
template <class T, bool Cleared>
struct scratch_view : view<T> {
  static constexpr bool is_cleared = Cleared;
};

template <class T, bool Cleared>
inline constexpr bool is_scratch<scratch_view<T, Cleared>> = true;

template <class T>
struct clear_element {
  view<T> elements;

  PAR_FN PAR_DETAIL_INLINE void operator()(index_t k) const {
    if constexpr (std::is_default_constructible_v<T>) {
      new (&elements[k]) T();
    } else {
      memset(static_cast<void*>(&elements[k]), 0, sizeof(T));
    }
  }
};

template <class Argument>
inline constexpr std::size_t scratch_alignment_of = scratch_alignment;
template <class T, bool Cleared>
inline constexpr std::size_t scratch_alignment_of<scratch_view<T, Cleared>> = (std::max)(alignof(T), scratch_alignment);

/// `Team` is par::team, or nothing for a plain loop.
template <class Loop, class Team>
struct team_closure;

template <std::size_t... Positions, class Body, class... Arguments, class Team>
struct team_closure<basic_closure<std::index_sequence<Positions...>, Body, Arguments...>, Team>
    : basic_closure<std::index_sequence<Positions...>, Body, Arguments...> {
  using loop = basic_closure<std::index_sequence<Positions...>, Body, Arguments...>;
  static constexpr bool takes_team = !std::is_same_v<Team, nothing>;
  static constexpr std::size_t alignment = (std::max)({scratch_alignment, scratch_alignment_of<Arguments>...});

  std::size_t scratch_bytes;

  PAR_DETAIL_PASSES_ON ~team_closure() = default;
  PAR_DETAIL_PASSES_ON team_closure copy_in_line() const {
    return loop::template copy_in_line_with<team_closure>(scratch_bytes);
  }

  template <class... Indices>
  PAR_FN PAR_DETAIL_PASSES_ON void run(const team_state& team, const Indices&... indices) const {
    (prepare<Positions, Arguments>(team), ...);
    if constexpr (takes_team) {
      static_cast<void>(this->body(Team(team), indices..., argument<Positions, Arguments>(team)...));
    } else {
      static_cast<void>(this->body(indices..., argument<Positions, Arguments>(team)...));
    }
  }

#if PAR_DETAIL_GPU_COMPILER
  /// For the signature's kernel.
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE void on_device(const Indices&... indices) const {
    team_state alone;
    alone.scratch.data = reinterpret_cast<std::byte*>(scratch_bytes);
    run(alone, indices...);
  }
#endif

  /// The scratch of the arguments before that one.
  PAR_FN PAR_DETAIL_INLINE std::size_t scratch_before([[maybe_unused]] std::size_t position) const {
    return (std::size_t{0} + ... + (Positions < position ? bytes_of(slot<Positions, Arguments>::value) : 0));
  }

 private:
  template <class Argument>
  PAR_FN PAR_DETAIL_INLINE static std::size_t bytes_of([[maybe_unused]] const Argument& argument) {
    if constexpr (is_scratch<Argument>) {
      const auto bytes = static_cast<std::size_t>(argument.size()) * sizeof(typename Argument::value_type);
      return (bytes + alignment - 1) / alignment * alignment;
    } else {
      return 0;
    }
  }

  template <std::size_t Position, class Argument>
  PAR_FN PAR_DETAIL_PASSES_ON void prepare([[maybe_unused]] const team_state& team) const {
    if constexpr (is_scratch<Argument>) {
      const clear_element<typename Argument::value_type> clear{argument<Position, Argument>(team)};
      const index_t count = Argument::is_cleared ? clear.elements.size() : 0;
      if constexpr (takes_team && Argument::is_cleared) {
        Team(team).for_each(count, clear);
      } else {
        for (index_t k = 0; k < count; ++k) clear(k);
      }
    }
  }

  template <std::size_t Position, class Argument>
  PAR_FN PAR_DETAIL_INLINE decltype(auto) argument([[maybe_unused]] const team_state& team) const {
    const Argument& given = slot<Position, Argument>::value;
    if constexpr (is_scratch<Argument>) {
      return view<typename Argument::value_type>({team.scratch.data + scratch_before(Position), team.scratch.owner},
                                                 {{{given.size()}}, {{1}}});
    } else {
      return given;
    }
  }
};

template <class Loop, class Team, class... Indices>
struct parameters_of<team_closure<Loop, Team>, type_list<Indices...>>
    : parameters_of<Loop, type_list<Team, Indices...>> {
  template <std::size_t Axis>
  using index_type = typename parameters_of<Loop, type_list<Team, Indices...>>::template index_type<Axis + 1>;
};

template <class Loop, class... Indices>
struct parameters_of<team_closure<Loop, nothing>, type_list<Indices...>> : parameters_of<Loop, type_list<Indices...>> {
};

/// A loop's closure that runs each index as that team. `Held` may be a reference.
template <class Held>
struct as_team {
  Held body;
  team_state team;

  PAR_DETAIL_PASSES_ON ~as_team() = default;
  PAR_DETAIL_PASSES_ON as_team copy_in_line() const {
    if constexpr (std::is_reference_v<Held>) {
      return *this;
    } else {
      return {body.copy_in_line(), {{}, 0, false, team.helper, {team.scratch.data, nullptr}}};
    }
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON void on_host(const Indices&... indices) const {
    body.run(team, indices...);
  }
#if PAR_DETAIL_GPU_COMPILER
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE void on_device(const Indices&... indices) const {
    body.run(team, indices...);
  }
#endif
};

template <class Held, class Leading>
struct parameters_of<as_team<Held>, Leading> : parameters_of<std::remove_cvref_t<Held>, Leading> {};

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
/// For a block that is about to take `count` positions. It never leaves the array.
__device__ PAR_DETAIL_INLINE void ask_ahead(const read_ahead& array, std::uint32_t first, std::uint32_t count) {
  constexpr std::uint32_t unit = wide_bytes;
  const std::uint64_t begin = (std::uint64_t{first} * array.bytes_each + array.lead_bytes) / unit * unit;
  if (begin >= array.bytes) return;
  const std::uint64_t wanted = (count * array.bytes_each + unit - 1) / unit * unit, left = array.bytes - begin;
  prefetch_bytes(array.start + begin, static_cast<std::uint32_t>(left < wanted ? left : wanted));
}

template <class Closure, int Rank, bool Block, bool Wide>
__device__ PAR_DETAIL_INLINE void run_teams([[maybe_unused]] const Closure& body, [[maybe_unused]] const gpu_box& box,
                                            [[maybe_unused]] const team_plan& plan) {
#if PAR_DETAIL_DEVICE_PASS
  const std::uint32_t shift = Closure::takes_team ? plan.shift : 0;
  const std::uint32_t number = Block ? blockIdx.x : blockIdx.x * (blockDim.x >> shift) + (threadIdx.x >> shift);
  if (number >= plan.teams) return;
  const thread_group threads = Block ? thread_group::of_block() : thread_group::of_lanes(1U << shift);
  if constexpr (Closure::takes_team) note_team(shift, threads.first_thread());
  const reference scratch{plan.scratch + number * body.scratch_bytes, reinterpret_cast<control*>(irregular)};
  const as_team<const Closure&> team{body, {threads, plan.zero, Wide, nullptr, scratch}};
#pragma unroll 1
  for (std::uint32_t position = number; position < box.total; position += plan.teams) {
    if (Wide && threadIdx.x == 0 && plan.ahead.bytes > 0) ask_ahead(plan.ahead, position, blockDim.x >> shift);
    note_position(box, position);
    device_loop<as_team<const Closure&>, Rank>::run_position(team, box, position);
    if constexpr (Closure::takes_team && Closure::has_scratch) threads.sync();
  }
#endif
}

template <class Closure, int Rank, bool Block>
__global__ void __launch_bounds__(Block ? largest_group : largest_loop_block)
    plain_teams(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE team_plan plan,
                const PAR_DETAIL_IN_PLACE Closure body) {
  declare_wide_kernel<false, Closure::takes_team>();
  run_teams<Closure, Rank, Block, false>(body, box, plan);
}

template <class Closure, int Rank, bool Block, class... Words>
__global__ void __launch_bounds__(Block ? largest_group : largest_loop_block)
    wide_teams(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE team_plan plan,
               Words* __restrict__... words) {
  (lanes::publish(words), ...);
  const rebuilt_closure<Closure, true, Words...> body(words...);
  run_teams<Closure, Rank, Block, true>(body.get(), box, plan);
}

template <class Closure, int Rank, std::size_t... Words>
void list_team_kernels(const void** kernels, std::index_sequence<Words...>) {
  kernels[plain_lanes] = reinterpret_cast<const void*>(&plain_teams<Closure, Rank, false>);
  if constexpr (Closure::takes_team) {
    kernels[plain_block] = reinterpret_cast<const void*>(&plain_teams<Closure, Rank, true>);
    if constexpr (sizeof...(Words) > 0) {
      kernels[wide_lanes] =
          reinterpret_cast<const void*>(&wide_teams<Closure, Rank, false, typename restrict_word<Words>::type...>);
      kernels[wide_block] =
          reinterpret_cast<const void*>(&wide_teams<Closure, Rank, true, typename restrict_word<Words>::type...>);
    }
  }
}
PAR_DETAIL_END_UNROLLING
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class Closure, int Rank>
PAR_DETAIL_PER_MODULE team_code compile_teams() {
  static site memory;
  team_code code{
      make_body_type<Closure, indices_of_rank<Rank>, Rank>(memory), Closure::takes_team, nullptr, nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.run_positions = [](const void* closure, const team_state& team, const index_space& space, index_t begin,
                            index_t end, index_t& failed) {
      using member =
          as_team<std::conditional_t<std::is_nothrow_copy_constructible_v<Closure>, Closure, const Closure&>>;
      const member own{*static_cast<const Closure*>(closure), team};
      host_loop<member, Rank>::run_positions(&own, space, begin, end, failed);
    };
    code.run_index = [](const void* closure, const team_state& team, const index_t* index) {
      const as_team<const Closure&> own{*static_cast<const Closure*>(closure), team};
      host_loop<as_team<const Closure&>, Rank>::run_index(&own, index);
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_team_kernels<Closure, Rank>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

template <class Team, class Loop, int Rank>
void launch_as_teams(const Loop& loop, const space<Rank>& over) {
  using closure_type = team_closure<Loop, Team>;
  const team_code& code = once([] { return compile_teams<closure_type, Rank>(); });
  closure_type closure{loop, 0};
  closure.scratch_bytes = closure.scratch_before(SIZE_MAX);
  launch_teams({&code.body, &closure, over.where}, code, over.indices, closure.scratch_bytes);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
