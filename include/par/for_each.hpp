// The parallel loop.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/launch/front_door.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/loops/loop.hpp>
#include <par/detail/loops/loop_kernels.hpp>
#include <par/space.hpp>

#include <utility>

namespace par {
namespace detail {
inline namespace PAR_DETAIL_COMPILER {

template <class Closure, int Rank>
PAR_DETAIL_PER_MODULE loop_code compile_loop() {
  static site memory;
  loop_code code{make_body_type<Closure, indices_of_rank<Rank>, Rank>(memory), nullptr, nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.run_positions = host_loop<Closure, Rank>::run_positions;
    code.run_index = host_loop<Closure, Rank>::run_index;
  }
#if PAR_DETAIL_GPU_COMPILER
  list_loop_kernels<Closure, Rank>(code.kernels, std::make_integer_sequence<int, loop_kernel_count>{});
#endif
  return code;
}

PAR_DETAIL_RULE(space_has_loop, "par: along() gives many results; use it with sum_into and its like, or with a scan")

struct loop_launcher {
  /// As in `task`, for par's own loops.
  const control* overwritten = nullptr;
  std::size_t overwritten_bytes = 0;

  template <int Rank, class Closure>
  void operator()(const space<Rank>& over, const Closure& closure) const {
    const loop_code& code = once([] { return compile_loop<Closure, Rank>(); });
    launch_loop({&code.body, &closure, over.where, overwritten, overwritten_bytes, overwritten != nullptr}, code,
                over.indices);
  }

  template <class Space, class Closure>
  void operator()(const located<Space>& over, const Closure& closure) const {
    using kind = lowering<located<Space>>;
    if constexpr (space_has_loop<requires { kind::for_each(over, closure); }>()) kind::for_each(over, closure);
  }
};

struct run_loop {
  template <class Space, class... Rest>
  void operator()(const Space& over, Rest&... rest) const {
    lowering<Space>::run(over, loop_launcher{}, rest...);
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

// The namespace keeps the loops of a g++ file apart from those of an nvcc file in the same program.
inline namespace PAR_DETAIL_COMPILER {

/// Calls `body(indices..., arguments...)` once for each index, in no order. It may return before the work is done.
/// The space is a count, a range, an ndrange, an array's shape(), teams, segments, or a view with <par/ranges.hpp>.
template <detail::axis Count, class Body, PAR_DETAIL_ARGUMENT_TYPES>
void for_each(Count space, const Body& body, PAR_DETAIL_ARGUMENTS) {
  detail::enter(detail::run_loop{}, space, body, PAR_DETAIL_GIVEN);
}

template <detail::no_count Space, class Body, PAR_DETAIL_ARGUMENT_TYPES>
void for_each(Space&& space, const Body& body, PAR_DETAIL_ARGUMENTS) {
  detail::enter(detail::run_loop{}, space, body, PAR_DETAIL_GIVEN);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
