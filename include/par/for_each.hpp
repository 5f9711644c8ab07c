// The parallel loop.
#pragma once

#include <par/config.hpp>
#include <par/detail/arguments.hpp>
#include <par/detail/body_checks.hpp>
#include <par/detail/body_type.hpp>
#include <par/detail/gpu/loop_kernels.hpp>
#include <par/detail/host_loop.hpp>
#include <par/detail/loop.hpp>
#include <par/detail/mistakes.hpp>
#include <par/detail/once.hpp>
#include <par/space.hpp>

#include <utility>

namespace par {
namespace detail {
inline namespace PAR_DETAIL_COMPILER {

template <class Closure, int Rank>
loop_code compile_loop() {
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

template <int Rank>
struct loop_launcher {
  const space<Rank>& over;
  const control* overwritten = nullptr;
  std::size_t overwritten_bytes = 0;

  template <class Closure>
  void operator()(const Closure& closure) const {
    const loop_code& code = once([] { return compile_loop<Closure, Rank>(); });
    launch_loop({&code.body, &closure, over.where, overwritten, overwritten_bytes}, code, over.indices);
  }
};

template <int Rank, class Body, class... Arguments>
void run_loop(const space<Rank>& over, const Body& body, Arguments&... arguments) {
  if constexpr (check_body<Body, indices_of_rank<Rank>, passed_as<Arguments>...>()) {
    with_closure(loop_launcher<Rank>{over}, body, arguments...);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

// The namespace keeps the loops of a g++ file apart from those of an nvcc file in the same program.
inline namespace PAR_DETAIL_COMPILER {

/// Calls `body(indices..., arguments...)` once for each index, in no order. It may return before the work is done.
/// The space is a count, a range, an ndrange or an array's shape().
template <class Body, class... Arguments>
void for_each(const detail::space<1>& space, const Body& body, Arguments&&... arguments) {
  detail::run_loop(space, body, arguments...);
}

template <class Body, class... Arguments>
void for_each(const detail::space<2>& space, const Body& body, Arguments&&... arguments) {
  detail::run_loop(space, body, arguments...);
}

template <class Body, class... Arguments>
void for_each(const detail::space<3>& space, const Body& body, Arguments&&... arguments) {
  detail::run_loop(space, body, arguments...);
}

template <class Body, class... Arguments>
void for_each(const detail::space<4>& space, const Body& body, Arguments&&... arguments) {
  detail::run_loop(space, body, arguments...);
}

template <class... Rest>
void for_each(detail::not_a_space /*mistake*/, const Rest&... /*rest*/) {}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
