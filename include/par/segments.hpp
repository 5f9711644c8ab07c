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
  list_entries<Closure, 2, segment_entry, checked_offsets, plain_segments, wide_segments, joined_segments>(
      code.kernels);
#endif
  return code;
}

template <class Offset>
struct lowering<located<const segments<Offset>>> : basic_lowering<2> {
  using space_type = located<const segments<Offset>>;

  template <class Loop>
  static void for_each(const space_type& over, const Loop& loop) {
    const nothing none;
    launch(into_launcher<nothing, store_without_identity, nothing, nothing>{none, none, none}, over, loop);
  }

  template <class Results, class Loop>
  static void reduce_into(const Results& results, const space_type& over, const Loop& loop) {
    static_assert(sizeof results.identity <= largest_stacked_value, "par: a segment's value has 256 bytes at most");
    require_output_shape(erase_rank(results.out.shape()), {1, {range(over.space.count)}}, over.where);
    if constexpr (Results::stores_indices) {
      // The offsets are on the device, so only the device can tell whether an index fits.
      using element = typename std::remove_cvref_t<decltype(results.out)>::value_type;
      launch(results.template on_axis<1, (outgrows<Offset, element> || !std::is_signed_v<element>)>(), over, loop);
    } else {
      launch(results, over, loop);
    }
  }

 private:
  template <class Results, class Loop>
  static void launch(const Results& results, const space_type& over, const Loop& loop) {
    results.template run<2>(loop, over.space.offsets, over.where, [&]<class Closure>(const Closure& closure) {
      const segment_code& code = once([] { return compile_segments<Closure>(); });
      launch_segments({&code.body, &closure, over.where}, code, over.space.count);
    });
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail
}  // namespace par
