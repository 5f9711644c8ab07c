// Runs a loop that has accumulators or appenders. Each such argument has a stage for a host chunk and for a GPU thread.
#pragma once

#include <par/config.hpp>
#include <par/detail/counters/gather_loop.hpp>
#include <par/for_each.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace par::detail {

/// For any other argument.
template <class Argument>
struct host_stage {
  static table_facts facts_of(const Argument& /*argument*/) { return {}; }
  void open(Argument& /*own*/, void* /*copy*/) {}
  void close() {}
};

#if PAR_DETAIL_GPU_COMPILER
/// Every thread of a block calls each member but `given`.
template <class Argument>
struct gpu_stage {
  __device__ void open(const Argument& /*argument*/, std::uint32_t& /*shared_byte*/, const gather_plan& /*plan*/) {}
  __device__ void clear() {}
  __device__ PAR_DETAIL_INLINE const Argument& given(const Argument& argument, int /*turn*/) { return argument; }
  /// After `Turns` indices, whose positions are `position(turn)`.
  template <int Turns, class Position>
  __device__ void pass_on(const Argument& /*argument*/, const Position& /*position*/) {}
  __device__ void close(const Argument& /*argument*/) {}
};
#endif

template <class Closure>
struct gathering;

template <std::size_t... Positions, class Body, class... Arguments>
struct gathering<basic_closure<std::index_sequence<Positions...>, Body, Arguments...>> {
  using closure_type = basic_closure<std::index_sequence<Positions...>, Body, Arguments...>;
  static constexpr int arguments = sizeof...(Arguments);

  template <std::size_t Position, class Argument>
  PAR_FN PAR_DETAIL_INLINE static const Argument& argument(const closure_type& closure) {
    return static_cast<const slot<Position, Argument>&>(closure).value;
  }

  template <std::size_t Position, class Argument>
  static table_facts facts_at(const closure_type& closure) {
    table_facts facts = host_stage<Argument>::facts_of(argument<Position, Argument>(closure));
    if constexpr (requires { &host_stage<Argument>::merge; }) {
      facts.merge = [](const void* erased, void* const* copies, int count, index_t begin, index_t end) {
        const Argument& table = argument<Position, Argument>(*static_cast<const closure_type*>(erased));
        host_stage<Argument>::merge(table, copies, count, begin, end);
      };
    }
    return facts;
  }

  static void describe(const void* closure, table_facts* each) {
    ((each[Positions] = facts_at<Positions, Arguments>(*static_cast<const closure_type*>(closure))), ...);
  }

  template <int Rank>
  static void run_positions(const void* closure, void* const* copies, const index_space& space, index_t begin,
                            index_t end, index_t& failed) {
    struct : slot<Positions, host_stage<Arguments>>... {
    } stages;
    closure_type own = *static_cast<const closure_type*>(closure);
    (stages.slot<Positions, host_stage<Arguments>>::value.open(own.slot<Positions, Arguments>::value,
                                                               copies[Positions]),
     ...);
    host_loop<closure_type, Rank>::run_positions(&own, space, begin, end, failed);
    failed = end - 1;
    (stages.slot<Positions, host_stage<Arguments>>::value.close(), ...);
  }

#if PAR_DETAIL_GPU_COMPILER
  struct stages : slot<Positions, gpu_stage<Arguments>>... {
    template <std::size_t Position, class Argument>
    __device__ PAR_DETAIL_INLINE gpu_stage<Argument>& at() {
      return static_cast<slot<Position, gpu_stage<Argument>>&>(*this).value;
    }
  };

  /// A loop's closure for one of a thread's turns.
  struct one_turn {
    const closure_type& closure;
    stages& own;
    int turn;

    template <class... Indices>
    __device__ PAR_DETAIL_INLINE void on_device(const Indices&... indices) const {
      static_cast<void>(closure.body(
          indices..., own.template at<Positions, Arguments>().given(argument<Positions, Arguments>(closure), turn)...));
    }
  };

  /// Blocks take rounds of `per_thread` positions a thread, in turn.
  template <int Rank, bool Wide>
  __device__ PAR_DETAIL_INLINE static void run_block(const closure_type& closure, const gpu_box& box,
                                                     const gather_plan& plan) {
    using loop = device_loop<one_turn, Rank>;
    stages own;
    std::uint32_t shared_byte = 0;
    (own.template at<Positions, Arguments>().open(argument<Positions, Arguments>(closure), shared_byte, plan), ...);
    note_position(box, 0);
    __syncthreads();
    const std::uint32_t round = largest_loop_block * box.per_thread;
#pragma unroll 1
    for (std::uint32_t first = blockIdx.x * round; first < box.total; first += gridDim.x * round) {
      if (box.per_thread == gathered_indices && box.total - first >= round) {
        const auto position = [first](int turn) {
          return first + (Wide ? (turn / 4 * largest_loop_block + threadIdx.x) * 4 + turn % 4
                               : turn * largest_loop_block + threadIdx.x);
        };
        (own.template at<Positions, Arguments>().clear(), ...);
#pragma unroll
        for (int turn = 0; turn < gathered_indices; ++turn) {
          if (box.can_fail) running_position() = position(turn);
          if constexpr (Wide) {
            // The space starts at 0 and steps by 1. Written so, the compiler sees aligned runs.
            using index_type = index_type_of<closure_type, 1, 0>;
            const auto run =
                static_cast<decltype(+index_type{})>(first / 4 + turn / 4 * largest_loop_block + threadIdx.x);
            one_turn{closure, own, turn}.on_device(static_cast<index_type>(run * 4 + turn % 4));
          } else {
            loop::run_position({closure, own, turn}, box, position(turn));
          }
        }
        (own.template at<Positions, Arguments>().template pass_on<gathered_indices>(
             argument<Positions, Arguments>(closure), position),
         ...);
        continue;
      }
#pragma unroll 1
      for (std::uint32_t row = first; row < first + round && row < box.total; row += largest_loop_block) {
        const auto position = [row](int /*turn*/) { return row + threadIdx.x; };
        (own.template at<Positions, Arguments>().clear(), ...);
        if (position(0) < box.total) {
          note_position(box, position(0));
          loop::run_position({closure, own, 0}, box, position(0));
        }
        (own.template at<Positions, Arguments>().template pass_on<1>(argument<Positions, Arguments>(closure), position),
         ...);
      }
    }
    __syncthreads();
    (own.template at<Positions, Arguments>().close(argument<Positions, Arguments>(closure)), ...);
  }
#endif
};

#if PAR_DETAIL_GPU_COMPILER
template <class Turn, class Leading>
  requires requires(Turn& turn) { turn.closure, turn.turn; }
struct parameters_of<Turn, Leading> : parameters_of<std::remove_cvref_t<decltype(Turn::closure)>, Leading> {};

template <class Closure, int Rank>
__global__ void __launch_bounds__(largest_loop_block)
    plain_gathering([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_box box,
                    [[maybe_unused]] const PAR_DETAIL_IN_PLACE gather_plan plan,
                    [[maybe_unused]] const PAR_DETAIL_IN_PLACE Closure body) {
#if PAR_DETAIL_DEVICE_PASS
  declare_wide_kernel<false>();
  gathering<Closure>::template run_block<Rank, false>(body, box, plan);
#endif
}

template <class Closure, class... Words>
__global__ void __launch_bounds__(largest_loop_block)
    wide_gathering([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_box box,
                   [[maybe_unused]] const PAR_DETAIL_IN_PLACE gather_plan plan,
                   [[maybe_unused]] Words* __restrict__... words) {
#if PAR_DETAIL_DEVICE_PASS
  const rebuilt_closure<Closure, true, Words...> body(words...);
  gathering<Closure>::template run_block<1, true>(body.get(), box, plan);
#endif
}

template <class Closure, int Rank, std::size_t... Words>
void list_gather_kernels(const void** kernels, std::index_sequence<Words...>) {
  kernels[plain_gather] = reinterpret_cast<const void*>(&plain_gathering<Closure, Rank>);
  kernels[direct_gather] = loop_kernel_address<Closure, Rank, 0>(std::index_sequence<>{});
  if constexpr (Rank == 1 && sizeof...(Words) > 0) {
    kernels[wide_gather] =
        reinterpret_cast<const void*>(&wide_gathering<Closure, typename restrict_word<Words>::type...>);
  }
}
#endif

inline namespace PAR_DETAIL_COMPILER {

template <class Closure, int Rank>
PAR_DETAIL_PER_MODULE gather_code compile_gathering() {
  static site memory;
  gather_code code{};
  code.body = make_body_type<Closure, indices_of_rank<Rank>, Rank>(memory);
  code.arguments = gathering<Closure>::arguments;
  code.describe = gathering<Closure>::describe;
  if constexpr (Closure::runs_on_host) {
    code.run_positions = gathering<Closure>::template run_positions<Rank>;
    code.run_index = host_loop<Closure, Rank>::run_index;
  }
#if PAR_DETAIL_GPU_COMPILER
  list_gather_kernels<Closure, Rank>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

template <class Closure>
  requires(Closure::has_gatherer && !Closure::has_scratch)
struct loop_kind<Closure> {
  template <int Rank>
  static void launch(task what, const space<Rank>& over) {
    const gather_code& code = once([] { return compile_gathering<Closure, Rank>(); });
    what.body = &code.body;
    launch_gathering(what, code, over.indices);
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
