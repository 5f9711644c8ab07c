// Runs of uneven length, such as the rows of a sparse matrix or the edges of each vertex.
#pragma once

#include <par/config.hpp>
#include <par/detail/results/host_segments.hpp>
#include <par/detail/results/segment_kernels.hpp>
#include <par/for_each.hpp>
#include <par/reduce_into.hpp>

#include <type_traits>
#include <vector>

namespace par {

/// A space whose body is called as `body(s, k, arguments...)` for `offsets[s] <= k < offsets[s + 1]`.
template <class Offset>
struct segments {
  static_assert(std::is_integral_v<Offset>, "par: the offsets of segments are integers");
  using is_space = void;

  template <detail::viewable_as<const Offset> T, bool Strided>
  explicit segments(const detail::array_base<T, 1, Strided>& starts)
      : offsets(starts), count(detail::segments_between(starts.size())) {}
  /// It borrows the vector for as long as it lives.
  template <detail::host_memory Values>
  explicit segments(const Values& starts) : segments(detail::as_handle(starts)) {}
  /// A temporary would be gone too soon; par::array(values) copies it.
  template <class Allocator>
  explicit segments(std::vector<Offset, Allocator>&& starts) = delete;

  view<const Offset> offsets;
  index_t count;
};

template <class Values>
  requires detail::handle_or_host_memory<Values>
segments(const Values&) -> segments<typename Values::value_type>;

namespace detail {

template <class Offset>
struct lowering<located<const segments<Offset>>> {
  static_assert(sizeof(Offset) == 0,
                "par: segments give many results; use them with sum_into and its like, or for_each");
};

inline namespace PAR_DETAIL_COMPILER {

template <class Closure>
PAR_DETAIL_PER_MODULE segment_code compile_segments() {
  static site memory;
  using tree = segment_tree<Closure>;
  segment_code code{};
  code.body = make_body_type<Closure, indices_of_rank<2>, 2>(memory);
  code.value_size = tree::has_result ? sizeof(typename Closure::value_type) : 0;
  code.node_size = sizeof(typename tree::node);
  if constexpr (Closure::runs_on_host) {
    using host = host_segments<Closure>;
    code.check = host::check;
    code.items = host::items;
    code.run_runs = host::run_runs;
    code.finish = host::finish;
    code.run_item = host::run_item;
    code.finish_values = host::finish_values;
  }
#if PAR_DETAIL_GPU_COMPILER
  list_segment_kernels<Closure>(code.kernels, words_of<Closure>{});
#endif
  return code;
}

template <class Parts, class Offset, class Body, class... Arguments>
void run_segments(const Parts& parts, const located<const segments<Offset>>& over, const Body& body,
                  Arguments&... arguments) {
  if constexpr (check_body<Body, indices_of_rank<2>, passed_as<Arguments>...>()) {
    const auto launch = [&](const auto& loop) {
      parts.template run<2, true>(loop, over.space.offsets, over.where, [&]<class Closure>(const Closure& closure) {
        const segment_code& code = once([] { return compile_segments<Closure>(); });
        launch_segments({&code.body, &closure, over.where}, code, over.space.count);
      });
    };
    with_closure(over.where, launch, body, arguments...);
  }
}

template <class Offset>
struct loop_over<located<const segments<Offset>>> {
  template <class... Rest>
  static void run(const located<const segments<Offset>>& over, Rest&... rest) {
    const nothing none;
    run_segments(into_parts<nothing, store_without_identity, nothing, nothing>{none, none, none}, over, rest...);
  }
};

template <class Offset>
struct into_space<located<const segments<Offset>>> {
  template <class Keep, class Store, class Out, class Operation, class... Rest>
  static void run(const Out& out, const located<const segments<Offset>>& over, const typename Keep::type& identity,
                  const Operation& operation, Rest&... rest) {
    static_assert(sizeof identity <= largest_stacked_value, "par: a segment's value has 256 bytes at most");
    require_output_shape(erase_rank(out.shape()), {1, {range(over.space.count)}}, over.where);
    if constexpr (stores_index<Store>) {
      // The offsets are on the device, so only it can tell whether an index fits.
      using element = typename Out::value_type;
      using store = store_index<outgrows<Offset, element> || !std::is_signed_v<element>>;
      run_segments(into_parts<typename Keep::template on_axis<1>, store, Operation, Out>{out, identity, operation},
                   over, rest...);
    } else {
      run_segments(into_parts<Keep, Store, Operation, Out>{out, identity, operation}, over, rest...);
    }
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail
}  // namespace par
