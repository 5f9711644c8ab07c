// Compiles a reduction for each device, and hands it to the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/body_checks.hpp>
#include <par/detail/body_type.hpp>
#include <par/detail/once.hpp>
#include <par/detail/results/any_space.hpp>
#include <par/detail/results/host_reduction.hpp>
#include <par/detail/results/reduction.hpp>
#include <par/detail/results/reduction_closure.hpp>
#include <par/detail/results/reduction_kernels.hpp>

#include <type_traits>

namespace par::detail {

/// True if `Operation` can stand where two values of type T are combined or compared. Otherwise says why not.
template <class Operation, class T>
constexpr bool check_operation() {
  static_assert(!is_bare_function<Operation>,
                "par: a function's address means nothing on a GPU; write par::fn<f> in place of f");
  if constexpr (is_bare_function<Operation>) {
    return false;
  } else {
    static_assert(owns_no_host_memory<Operation>,
                  "par: the operation captures something that owns host memory; capture a par::array");
    if constexpr (!PAR_DETAIL_DEVICE_PASS && is_device_lambda<Operation>) {
      return true;
    } else {
      constexpr bool callable = takes<const Operation, T, T>();
      static_assert(callable, "par: the operation must take two values, by value or by const reference");
      return callable;
    }
  }
}

inline namespace PAR_DETAIL_COMPILER {

template <class Keep, class Closure, int Rank>
reduction_code compile_reduction() {
  using T = typename Keep::type;
  static site memory;
  reduction_code code{};
  code.body = make_body_type<Closure, indices_of_rank<Rank>, Rank>(memory);
  code.value_size = sizeof(T);
  code.value_alignment = alignof(T);
  if constexpr (Closure::runs_on_host) {
    code.run_positions = host_reduction<Closure, Rank>::run_positions;
    code.run_index = host_reduction<Closure, Rank>::run_index;
    code.fold = host_reduction<Closure, Rank>::fold;
  }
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
    using closure_type = reduction_closure<Keep, Loop, Operation>;
    const reduction_code& code = once([] { return compile_reduction<Keep, closure_type, Rank>(); });
    const closure_type closure{loop, {operation}};
    launch_reduction({&code.body, &closure, over.where}, code, over.indices, &value);
  }
};

/// `operation(identity, tree)`, where the tree's leaves are what `Keep` makes of the body's results.
template <class Keep, class Space, class Operation, class Body, class... Arguments>
typename Keep::type reduce_over(const Space& over, const typename Keep::type& identity, const Operation& operation,
                                const Body& body, Arguments&... arguments) {
  using T = typename Keep::type;
  constexpr bool plain = std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T>;
  static_assert(plain,
                "par: a reduction's value must be trivially copyable and assignable, as numbers and plain "
                "structs are; std::pair and std::tuple are not, so write a struct");
  static_assert(sizeof(T) <= largest_reduced_value,
                "par: a reduction's value has 4096 bytes at most; for more, use atomics on a par::array");
  T value = identity;
  if constexpr (plain && check_operation<Operation, T>()) {
    lowering<Space>::run(over, reduction_launcher<Keep, Operation>{operation, value}, body, arguments...);
  }
  return value;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
