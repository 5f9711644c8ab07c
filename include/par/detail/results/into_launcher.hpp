// The launcher of sum_into and its like. It joins a loop's closure to the operation and the output.
#pragma once

#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/results/output.hpp>
#include <par/reduce.hpp>

#include <source_location>
#include <type_traits>

namespace par::detail {
inline namespace PAR_DETAIL_COMPILER {

template <class Keep, class Store, class Operation, class Out>
struct into_launcher {
  using value_type = typename Keep::type;
  template <class Loop, int Rank, class Offsets = nothing>
  using closure_type =
      reduction_closure<Keep, Loop, Rank, Operation, with_output<Store, Operation, value_type, Out, Offsets>>;
  static constexpr bool stores_indices = std::is_same_v<Store, store_index<false>>;

  const Out& out;
  const value_type& identity;
  const Operation& operation;

  /// Plain indices give one result.
  template <int Rank, class Loop>
  void operator()(const space<Rank>& over, const Loop& loop) const {
    if constexpr (stores_indices) has_one_axis<Rank == 1>();
    require_fit({0, {}}, over.indices.axes[0], over.where);
    const closure_type<Loop, Rank> closure{loop, {{operation}, out, {}, identity}};
    const reduction_code& code = once([] { return compile_reduction<Keep, closure_type<Loop, Rank>, Rank>(); });
    launch_reduction_into({&code.body, &closure, over.where}, code, over.indices);
  }

  template <class Space, class Loop>
  void operator()(const located<Space>& over, const Loop& loop) const {
    using kind = lowering<located<Space>>;
    if constexpr (space_has_reduction<requires { kind::reduce_into(*this, over, loop); }>()) {
      kind::reduce_into(*this, over, loop);
    }
  }

  /// Throws unless the output has the shape of the `results`, and holds any index of the `reduced` axis that it gets.
  void require_fit(const index_space& results, [[maybe_unused]] const range& reduced,
                   const std::source_location& where) const {
    require_output_shape(erase_rank(out.shape()), results, where);
    if constexpr (stores_indices) {
      using element = typename Out::value_type;
      require_output_holds(reduced, lowest_index<element>(), highest_index<element>(), where);
    }
  }

  /// For argmin_into and argmax_into: the launcher that stores the index on that axis.
  template <int Axis, bool Checked = false>
  auto on_axis() const {
    return into_launcher<typename Keep::template on_axis<Axis>, store_index<Checked>, Operation, Out>{out, identity,
                                                                                                      operation};
  }

  /// Calls `launch(closure)` for a space with many results. Some are stored while the body still runs. So if the body
  /// can see the output, they go to another array first, and the body reads the output as it was before the call.
  template <int Rank, class Loop, class Offsets, class Launch>
  void run(const Loop& loop, const Offsets& offsets, [[maybe_unused]] const std::source_location& where,
           const Launch& launch) const {
    using whole = closure_type<Loop, Rank, Offsets>;
    const whole direct{loop, {{operation}, out, offsets, identity}};
    if constexpr (!std::is_same_v<Out, nothing>) {
      if (holds_twice(closure_type_of<whole>(), &direct, reference_of(out), layout_of(out))) {
        const Out apart = par::empty<typename Out::value_type>(out.shape());
        launch(whole{loop, {{operation}, apart, offsets, identity}});
        return array_loops::copy(apart.read_only(), out, where);
      }
    }
    launch(direct);
  }
};

template <class Keep, class Store, class Out, class Space, class Operation, class... Rest>
void reduce_into_handle(const Out& out, const Space& over, const typename Keep::type& identity,
                        const Operation& operation, Rest&... rest) {
  static_assert(!std::is_const_v<typename Out::element_type>, "par: results cannot go into a read-only array");
  if constexpr (check_reduction<typename Keep::type, Operation>()) {
    using results = view<typename Out::element_type, Out::rank()>;
    lowering<Space>::run(over, into_launcher<Keep, Store, Operation, results>{out, identity, operation}, rest...);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
