// Compiles a reduction for each device, and hands it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/launch/body_checks.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/launch/front_door.hpp>
#include <par/detail/reductions/host_reduction.hpp>
#include <par/detail/reductions/reduction.hpp>
#include <par/detail/reductions/reduction_closure.hpp>
#include <par/detail/reductions/reduction_kernels.hpp>
#include <par/streamed.hpp>

#include <type_traits>

namespace par::detail {

PAR_DETAIL_RULE(operation_captures_fit,
                "par: the operation captures something that owns host memory; capture a par::array")
PAR_DETAIL_RULE(operation_takes_two, "par: the operation must take two values, by value or by const reference")
PAR_DETAIL_RULE(value_is_plain,
                "par: a reduction's value must be trivially copyable and assignable, as numbers and plain "
                "structs are; std::pair and std::tuple are not, so write a struct")
PAR_DETAIL_RULE(value_is_small,
                "par: a reduction's value has 4096 bytes at most; for more, use atomics on a par::array")
PAR_DETAIL_RULE(space_has_reduction,
                "par: this space does not give that kind of result. along() and segments give many results, so use "
                "sum_into and its like; teams are for for_each, and have t.sum")

/// True if `Operation` can stand where two values of type T are combined or compared. Otherwise says why not.
template <class Operation, class T>
constexpr bool check_operation() {
  if constexpr (!is_no_function<!is_bare_function<Operation>>()) {
    return false;
  } else if constexpr (!PAR_DETAIL_DEVICE_PASS && is_device_lambda<Operation>) {
    return operation_captures_fit<owns_no_host_memory<Operation>>();
  } else {
    return operation_captures_fit<owns_no_host_memory<Operation>>() &&
           operation_takes_two<takes<const Operation, T, T>()>();
  }
}

/// True if a reduction can work in T, with that operation. Otherwise says why not.
template <class T, class Operation>
constexpr bool check_reduction() {
  return value_is_plain<(std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T>)>() &&
         value_is_small<(sizeof(T) <= largest_reduced_value)>() && check_operation<Operation, T>();
}

inline namespace PAR_DETAIL_COMPILER {

/// All of a reduction's code but its kernels.
template <class Closure, int Rank>
reduction_code compile_host_reduction(site& memory) {
  using T = typename Closure::value_type;
  reduction_code code{};
  code.body = make_body_type<Closure, indices_of_rank<Rank>, Rank>(memory);
  code.value_size = sizeof(T);
  if constexpr (Closure::runs_on_host) {
    code.run_positions = host_reduction<Closure, Rank>::run_positions;
    code.run_index = host_reduction<Closure, Rank>::run_index;
    code.fold = host_reduction<Closure, Rank>::fold;
  }
  if constexpr (has_output<Closure>) {
    code.identity = [](const void* closure) -> const void* {
      return &static_cast<const Closure*>(closure)->operation.identity;
    };
    if constexpr (Closure::runs_on_host) code.store = host_reduction<Closure, Rank>::store;
  }
  return code;
}

/// For a reduction of a whole space.
template <class Keep, class Closure, int Rank>
PAR_DETAIL_PER_MODULE reduction_code compile_reduction() {
  using T = typename Keep::type;
  static site memory;
  reduction_code code = compile_host_reduction<Closure, Rank>(memory);
  if constexpr (requires { &Keep::is_final; }) {
    code.is_final = [](const void* value) { return Keep::is_final(*static_cast<const T*>(value)); };
  }
#if PAR_DETAIL_GPU_COMPILER
  list_reduction_kernels<Closure, Rank>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

template <class Keep, class Operation>
struct reduction_launcher {
  const Operation& operation;
  typename Keep::type& value;

  template <int Rank, class Loop>
  void operator()(const space<Rank>& over, const Loop& loop) const {
    using closure_type = reduction_closure<Keep, Loop, Rank, Operation>;
    const reduction_code& code = once([] { return compile_reduction<Keep, closure_type, Rank>(); });
    const closure_type closure{loop, {operation}};
    launch_reduction({&code.body, &closure, over.where}, code, over.indices, &value);
  }

  template <class Space, class Loop>
  void operator()(const located<Space>& /*over*/, const Loop& /*loop*/) const {
    space_has_reduction<sizeof(Space) == 0>();
  }
};

/// `operation(identity, tree)`, where the tree's leaves are what `Keep` makes of the body's results.
template <class Keep, class Space, class Operation, class Body, class... Arguments>
typename Keep::type reduce_over(const Space& over, const typename Keep::type& identity, const Operation& operation,
                                const Body& body, Arguments&... arguments) {
  typename Keep::type value = identity;
  if constexpr (check_reduction<typename Keep::type, Operation>()) {
    lowering<Space>::run(over, reduction_launcher<Keep, Operation>{operation, value}, body, arguments...);
  }
  return value;
}

/// The body of a reduction that is given only an array.
template <class Axes>
struct element_body;

template <std::size_t... Axes>
struct element_body<std::index_sequence<Axes...>> {
  template <class Values>
  PAR_FN PAR_DETAIL_PASSES_ON auto operator()(decltype(index_t{Axes})... at, const Values& values) const {
    return values(at...);
  }
};

/// Calls `Reduction::run(space, rest...)`. With no body among them, the space is an array, whose elements it takes.
template <class Reduction, std::size_t BeforeBody>
struct run_reduction_of {
  template <class Space, class... Rest>
  auto operator()(const Space& over, Rest&... rest) const {
    if constexpr (sizeof...(Rest) == BeforeBody && requires { detail::for_reading(over.space); }) {
      const auto values = detail::for_reading(over.space);
      constexpr int rank = decltype(values)::rank();
      const element_body<std::make_index_sequence<rank>> body;
      return Reduction::run(space<rank>(values.shape(), over.where), rest..., body, values);
    } else {
      return Reduction::run(over, rest...);
    }
  }
};

template <class Reduction, std::size_t BeforeBody = 0>
using over_any_space = front_door<run_reduction_of<Reduction, BeforeBody>>;

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
