// Reductions that leave their results in an array, and do not wait. Each is called as
// `(out, space, body, arguments...)`. They are as repeatable as those of reduce.hpp.
#pragma once

#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/results/host_columns.hpp>
#include <par/detail/results/line_kernels.hpp>
#include <par/detail/results/lines.hpp>
#include <par/detail/results/output.hpp>
#include <par/reduce.hpp>

#include <type_traits>

namespace par {

/// A space with one result for each place on its other axes.
template <int Rank>
struct along {
  using is_space = void;

  along(int number, const ndrange<Rank>& all) : axis(number), indices(all) {
    if (number < 0 || number >= Rank) detail::refuse_axis(number, Rank);
  }

  int axis;
  ndrange<Rank> indices;
};

namespace detail {

template <int Rank>
struct lowering<located<const along<Rank>>> {
  static_assert(Rank < 0, "par: along() gives many results; use it with sum_into and its like, or with a scan");
};

/// Gives argmin_into and argmax_into the index on one axis.
template <bool Lowest, int Axis>
struct keep_index_on {
  using type = indexed<std::uint64_t>;
  template <int Other>
  using on_axis = keep_index_on<Lowest, Other>;

  template <class Result, class... Indices>
  PAR_FN PAR_DETAIL_INLINE static type of(const Result& result, Indices... at) {
    const index_t indices[] = {static_cast<index_t>(at)...};
    return {order_key<Lowest>(result), indices[Axis]};
  }
};

inline namespace PAR_DETAIL_COMPILER {

/// A reduction's parts, but for its space and its body.
template <class Keep, class Store, class Operation, class Out>
struct into_parts {
  using store = Store;
  using value_type = typename Keep::type;
  template <class Loop, int Rank, class Offsets>
  using closure_type =
      reduction_closure<Keep, Loop, Rank, Operation, with_output<Store, Operation, value_type, Out, Offsets>>;

  const Out& out;
  const value_type& identity;
  const Operation& operation;

  /// Calls `launch(closure)`. With `ManyResults`, some are stored while the body still runs. So if it can see the
  /// output, they go to another array first, and it reads the output as it was before the call.
  template <int Rank, bool ManyResults, class Loop, class Offsets, class Launch>
  void run(const Loop& loop, const Offsets& offsets, [[maybe_unused]] const std::source_location& where,
           const Launch& launch) const {
    refuse_scratch<Loop>();
    using whole = closure_type<Loop, Rank, Offsets>;
    const whole direct{loop, {{operation}, out, offsets, identity}};
    if constexpr (ManyResults && !std::is_same_v<Out, nothing>) {
      if (holds_twice(closure_type_of<whole>(), &direct, reference_of(out), layout_of(out))) {
        const Out apart = par::empty<typename Out::value_type>(out.shape());
        launch(whole{loop, {{operation}, apart, offsets, identity}});
        return array_loops::copy(apart.read_only(), out, where);
      }
    }
    launch(direct);
  }
};

template <class Closure, int Rank, bool OneLine>
line_code compile_lines() {
  using T = typename Closure::value_type;
  line_code code{};
  code.tree = compile_host_reduction<Closure, Rank>();
  code.identity = [](const void* closure) -> const void* {
    return &static_cast<const Closure*>(closure)->operation.identity;
  };
  if constexpr (Closure::runs_on_host) {
    code.tree.fold_rows = host_reduction<Closure, Rank>::fold_rows;
    if constexpr (!OneLine && takes_four_rows<Closure, Rank>) code.run_four_rows = run_four_rows<Closure, Rank>;
    code.store = [](const void* erased, index_t first, index_t count, const void* roots) {
      const auto& closure = *static_cast<const Closure*>(erased);
      for (index_t k = 0; k < count; ++k) {
        roots != nullptr ? closure.operation.store(closure, first + k, static_cast<const T*>(roots)[k])
                         : closure.operation.store_empty(first + k);
      }
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  if constexpr (OneLine)
    list_reduction_kernels<Closure, Rank>(code.tree.kernels, words_of<Closure>{});
  else
    list_line_kernels<Closure, Rank>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

/// The type keeps apart the sites of one body that serves both.
template <class Keep, bool OneLine>
struct keep_for : Keep {};

template <class Parts, bool OneLine>
struct line_launcher {
  const Parts& parts;
  int axis;

  template <int Rank, class Loop>
  void operator()(const space<Rank>& over, const Loop& loop) const {
    if constexpr (stores_index<typename Parts::store>) {
      using element = typename std::remove_cvref_t<decltype(parts.out)>::value_type;
      require_output_holds(over.indices.axes[OneLine ? 0 : axis], lowest_index<element>(), highest_index<element>(),
                           over.where);
    }
    parts.template run<Rank, !OneLine>(loop, nothing{}, over.where, [&]<class Closure>(const Closure& closure) {
      const line_code& code = once([] { return compile_lines<Closure, Rank, OneLine>(); });
      launch_lines({&code.tree.body, &closure, over.where}, code, over.indices, axis);
    });
  }
};

/// Its `run<Keep, Store>(out, space, identity, operation, body, arguments...)`. segments.hpp has another.
template <class Space>
struct into_space {
  template <class Keep, class Store, class Out, class Operation, class... Rest>
  static void run(const Out& out, const Space& over, const typename Keep::type& identity, const Operation& operation,
                  Rest&... rest) {
    if constexpr (stores_index<Store>) require_one_axis<Space>();
    require_output_shape(erase_rank(out.shape()), {0, {}}, over.where);
    const into_parts<keep_for<Keep, true>, Store, Operation, Out> parts{out, identity, operation};
    lowering<Space>::run(over, line_launcher<decltype(parts), true>{parts, every_axis}, rest...);
  }
};

template <int Rank>
struct into_space<located<const along<Rank>>> {
  template <class Keep, class Store, class Out, class Operation, class... Rest>
  static void run(const Out& out, const located<const along<Rank>>& over, const typename Keep::type& identity,
                  const Operation& operation, Rest&... rest) {
    using T = typename Keep::type;
    static_assert(sizeof(T) <= largest_stacked_value,
                  "par: a value that is reduced along an axis has 256 bytes at most");
    const space<Rank> indices(over.space.indices, over.where);
    index_space results{0, {}};
    for (int axis = 0; axis < Rank; ++axis) {
      if (axis != over.space.axis) results.axes[results.rank++] = indices.indices.axes[axis];
    }
    require_output_shape(erase_rank(out.shape()), results, over.where);
    const auto run_as = [&]<class Kept>(std::type_identity<Kept>) {
      const into_parts<keep_for<Kept, false>, Store, Operation, Out> parts{out, identity, operation};
      lowering<space<Rank>>::run(indices, line_launcher<decltype(parts), false>{parts, over.space.axis}, rest...);
    };
    if constexpr (stores_index<Store>) {
      [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
        ((Axes == over.space.axis ? run_as(std::type_identity<typename Keep::template on_axis<Axes>>{}) : void()), ...);
      }(std::make_integer_sequence<int, Rank>{});
    } else {
      run_as(std::type_identity<Keep>{});
    }
  }
};

template <class Keep, class Store, class Out, class Space, class Operation, class... Rest>
void reduce_into_handle(const Out& out, const Space& over, const typename Keep::type& identity,
                        const Operation& operation, Rest&... rest) {
  static_assert(!std::is_const_v<typename Out::element_type>, "par: results cannot go into a read-only array");
  if constexpr (check_reduction<typename Keep::type, Operation>()) {
    const view<typename Out::element_type, Out::rank()>& results = out;
    into_space<Space>::template run<Keep, Store>(results, over, identity, operation, rest...);
  }
}

template <class T, class Out>
using named_or_element = std::conditional_t<std::is_void_v<T>, typename Out::value_type, T>;

template <class Named>
struct sum_results {
  template <class Out, class Space, class... Rest>
  static void run(const Out& out, const Space& over, Rest&... rest) {
    using T = named_or_element<Named, Out>;
    static_assert(!std::is_same_v<T, bool>, "par: a sum of bools needs an output of integers");
    reduce_into_handle<keep_value<T>, store_value>(out, over, T{}, add{}, rest...);
  }
};

template <class Named, bool Lowest>
struct extreme_results {
  template <class Out, class Space, class... Rest>
  static void run(const Out& out, const Space& over, Rest&... rest) {
    using T = named_or_element<Named, Out>;
    require_number<T>();
    using best = extreme<Lowest>;
    reduce_into_handle<keep_value<T>, store_value>(out, over, best::template identity<T>(), best{}, rest...);
  }
};

template <class Named, bool Lowest>
struct index_results {
  template <class Out, class Space, class... Rest>
  static void run(const Out& out, const Space& over, Rest&... rest) {
    if constexpr (!std::is_void_v<Named>) require_number<Named>();
    static_assert(std::is_integral_v<typename Out::value_type> && sizeof(typename Out::value_type) >= sizeof(int),
                  "par: argmin_into and argmax_into write indices; give them an array of int or par::index_t");
    reduce_into_handle<keep_index_on<Lowest, 0>, store_index<false>>(out, over, no_extreme<std::uint64_t, Lowest>(),
                                                                     extreme_indexed<Lowest>{}, rest...);
  }
};

template <class Named>
struct any_results {
  template <class Out, class Space, class Identity, class... Rest>
  static void run(const Out& out, const Space& over, const Identity& identity, Rest&... rest) {
    using T = named_or_element<Named, Out>;
    reduce_into_handle<keep_value<T>, store_value>(out, over, value_as<T>(identity), rest...);
  }
};

template <class Results, class Out>
struct run_into {
  Out& out;
  template <class Space, class... Rest>
  void operator()(const Space& over, Rest&... rest) const {
    static_assert(handle_or_host_memory<Out>,
                  "par: the first argument takes the results: an array, a view or a vector");
    const auto run = [&] { with_handles([&](const auto& handle) { Results::run(handle, over, rest...); }, out); };
    if constexpr (any_handle<Out>) {
      run();
    } else {
      with_joint_borrow(run, out, rest...);
    }
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

// They are functions, so that the type to work in can be left out.
#define PAR_DETAIL_INTO(name, ...)                                                                                    \
  template <class T = void, class Out, class Space, PAR_DETAIL_ARGUMENT_TYPES>                                        \
  void name(Out&& out, Space&& space, PAR_DETAIL_ARGUMENTS) {                                                         \
    detail::enter(detail::run_into<detail::__VA_ARGS__, std::remove_reference_t<Out>>{out}, space, PAR_DETAIL_GIVEN); \
  }

inline namespace PAR_DETAIL_COMPILER {

PAR_DETAIL_INTO(sum_into, sum_results<T>)
PAR_DETAIL_INTO(minimum_into, extreme_results<T, true>)
PAR_DETAIL_INTO(maximum_into, extreme_results<T, false>)
/// The index on the reduced axis, or -1 where there is none. Values are compared as the body returns them.
PAR_DETAIL_INTO(argmin_into, index_results<T, true>)
PAR_DETAIL_INTO(argmax_into, index_results<T, false>)
/// `reduce_into(out, space, identity, operation, body, arguments...)`.
PAR_DETAIL_INTO(reduce_into, any_results<T>)

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par

#undef PAR_DETAIL_INTO
