// Reductions that leave their results in an array, and do not wait. Each is called as
// `(out, space, body, arguments...)`. They are as repeatable as those of reduce.hpp.
#pragma once

#include <par/config.hpp>
#include <par/detail/results/host_columns.hpp>
#include <par/detail/results/into_launcher.hpp>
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

template <class Closure, int Rank>
PAR_DETAIL_PER_MODULE line_code compile_lines() {
  static site memory;
  line_code code{compile_host_reduction<Closure, Rank>(memory), nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.tree.fold_rows = host_reduction<Closure, Rank>::fold_rows;
    if constexpr (takes_four_rows<Closure, Rank>) code.run_four_rows = run_four_rows<Closure, Rank>;
  }
#if PAR_DETAIL_GPU_COMPILER
  list_line_kernels<Closure, Rank>(code.kernels);
#endif
  return code;
}

template <int Rank>
struct lowering<located<const along<Rank>>> : basic_lowering<Rank> {
  template <class Results, class Loop>
  static void reduce_into(const Results& results, const located<const along<Rank>>& over, const Loop& loop) {
    static_assert(sizeof results.identity <= largest_stacked_value,
                  "par: a value that is reduced along an axis has 256 bytes at most");
    const index_space indices = erase_rank(over.space.indices);
    const int axis = over.space.axis;
    index_space kept{0, {}};
    for (int each = 0; each < Rank; ++each) {
      if (each != axis) kept.axes[kept.rank++] = indices.axes[each];
    }
    results.require_fit(kept, indices.axes[axis], over.where);
    const auto launch = [&]<class Closure>(const Closure& closure) {
      const line_code& code = once([] { return compile_lines<Closure, Rank>(); });
      launch_lines({&code.tree.body, &closure, over.where}, code, indices, axis);
    };
    if constexpr (Results::stores_indices) {
      [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
        ((Axes == axis ? results.template on_axis<Axes>().template run<Rank>(loop, nothing{}, over.where, launch)
                       : void()),
         ...);
      }(std::make_integer_sequence<int, Rank>{});
    } else {
      results.template run<Rank>(loop, nothing{}, over.where, launch);
    }
  }
};

template <class T, class Out>
using named_or_element = std::conditional_t<std::is_void_v<T>, typename Out::value_type, T>;

template <class Named, class Operation>
struct standard_results {
  template <class Out, class Space, class... Rest>
  static void run(const Out& out, const Space& over, Rest&... rest) {
    using T = named_or_element<Named, Out>;
    reduce_into_handle<keep_value<T>, store_value>(out, over, identity_of<T>(Operation{}), Operation{}, rest...);
  }
};

template <class Named, bool Lowest>
struct index_results {
  template <class Out, class Space, class... Rest>
  static void run(const Out& out, const Space& over, Rest&... rest) {
    if constexpr (!std::is_void_v<Named>) compares_numbers<number<Named>>();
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

PAR_DETAIL_INTO(sum_into, standard_results<T, detail::add>)
PAR_DETAIL_INTO(minimum_into, standard_results<T, detail::extreme<true>>)
PAR_DETAIL_INTO(maximum_into, standard_results<T, detail::extreme<false>>)
/// The index on the reduced axis, or -1 where there is none. Values are compared as the body returns them.
PAR_DETAIL_INTO(argmin_into, index_results<T, true>)
PAR_DETAIL_INTO(argmax_into, index_results<T, false>)
/// `reduce_into(out, space, identity, operation, body, arguments...)`.
PAR_DETAIL_INTO(reduce_into, any_results<T>)

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par

#undef PAR_DETAIL_INTO
