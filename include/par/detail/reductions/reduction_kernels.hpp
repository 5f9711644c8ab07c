// A reduction on a GPU is one kernel. The last block to finish combines the others' values and mails the result.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/gpu/rebuilt_closure.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/reductions/block_tree.hpp>
#include <par/detail/reductions/reduction.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// The values that the body gives.
template <class Closure, int Rank, int Number, class Axes = std::make_index_sequence<Rank>>
struct body_source;

template <class Closure, int Rank, int Number, std::size_t... Axes>
struct body_source<Closure, Rank, Number, std::index_sequence<Axes...>> {
  using T = typename Closure::value_type;
  static constexpr int rows = reduction_kernels[Number].rows, columns = reduction_kernels[Number].columns;

  static constexpr bool padded = false;
  static constexpr int column_bits = std::countr_zero(unsigned{columns});

  const Closure& body;
  const gpu_box& box;
  const reduction_plan& plan;

  __device__ PAR_DETAIL_INLINE bool can_unroll() const { return !box.can_fail; }

  template <bool Whole>
  __device__ PAR_DETAIL_INLINE T at(index_t first, unsigned run, int column) const {
    if constexpr (!Whole) note_position(box, static_cast<std::uint32_t>(first) + run * columns + column);
    T value = call(first, run, column);
    keep_rounded(value, plan.zero);
    return value;
  }

 private:
  __device__ PAR_DETAIL_INLINE T call(index_t first, unsigned run, [[maybe_unused]] int column) const {
    if constexpr (columns > 1) {
      // The step is 1 and the first index is a multiple of `columns`. Written so, the compiler sees aligned runs.
      using index_type = index_type_of<Closure, Rank, 0>;
      using promoted = decltype(+index_type{});
      const auto runs_before = static_cast<promoted>((box.axes[0].first + first) >> column_bits);
      return body.value_on_device(
          static_cast<index_type>((runs_before + static_cast<promoted>(run)) * columns + column));
    } else {
      index_t steps[Rank];
      locate(first + run, steps);
      return body.value_on_device(static_cast<index_type_of<Closure, Rank, Axes>>(
          static_cast<std::uint64_t>(box.axes[Axes].first) +
          static_cast<std::uint64_t>(steps[Axes]) * static_cast<std::uint64_t>(box.axes[Axes].step))...);
    }
  }

  __device__ PAR_DETAIL_INLINE void locate(index_t position, index_t* steps) const {
#pragma unroll
    for (int axis = Rank - 1; axis > 0; --axis) {
      // Only the plain kernel is given spaces that are too large for a divider.
      const index_t outer = Number == plain_reduction && plan.total > INT32_MAX
                                ? position / plan.extent[axis]
                                : index_t{box.axes[axis].by_count.divide(static_cast<std::uint32_t>(position))};
      steps[axis] = position - outer * plan.extent[axis];
      position = outer;
    }
    steps[0] = position;
  }
};

/// The values that blocks have left in memory. The whole device waits while one block reads them, so its loads are
/// wide.
template <class T>
struct partial_source {
  using words = as_words<T>;
  static constexpr int rows = 1, columns = words::count == 1 ? 16 : words::count == 2 ? 8 : words::count <= 4 ? 4 : 1;
  static constexpr bool padded = columns > 1;
  static_assert(!padded || lanes::width * columns * sizeof(words) <= partials_padding);

  words* memory;

  template <bool Whole>
  __device__ PAR_DETAIL_INLINE T at(index_t first, unsigned run, int column) const {
    words* start = memory + first + run * columns;
    if constexpr (padded) start = static_cast<words*>(__builtin_assume_aligned(start, wide_bytes));
    return start[column].value();
  }

  __device__ PAR_DETAIL_INLINE void put(index_t position, const T& value) const { memory[position] = words::of(value); }
};

__device__ PAR_DETAIL_INLINE bool finishes_last(const reduction_plan& plan) {
  bool last = false;
  if (threadIdx.x == 0) {
    lanes::fence();
    last = lanes::count_around(plan.finished, gridDim.x - 1) == gridDim.x - 1;
    if (last) lanes::fence();
  }
  return vote_of_first_thread(last);
}

/// Thread 0 gets the root of `count` partial values, of which there are at least two.
template <class Closure, class T>
__device__ PAR_DETAIL_INLINE T combine_partials(const block_tree<Closure>& tree, const partial_source<T>& partials,
                                                index_t count) {
  for (;;) {
    unsigned passes = 1, each = reduction_block * partial_source<T>::columns;
    for (; each < count && passes < most_reduction_passes; passes *= 2) each *= 2;
    index_t made = 0;
    for (index_t first = 0; first < count; first += each, ++made) {
      const T node = tree.reduce(partials, first, count, passes);
      if (count <= each) return node;
      if (threadIdx.x == 0) partials.put(made, node);
    }
    __syncthreads();
    count = made;
  }
}

template <class Closure, int Rank, int Number, class T>
__device__ PAR_DETAIL_INLINE void run_reduction(const Closure& body, const gpu_box& box, const reduction_plan& plan,
                                                const T& identity) {
  using source = body_source<Closure, Rank, Number>;
  // The operation can fail too, in a thread that has had no position.
  note_position(box, 0);
  if constexpr (has_output<Closure>) {
    if (plan.total == 0) return body.operation.store_empty(0);
  }
  const block_tree<Closure> tree(body, identity);
  const partial_source<T> partials{reinterpret_cast<as_words<T>*>(plan.partials)};
  const index_t each = plan.passes * (reduction_block * source::rows * source::columns);
  T node = identity;
  {
    // The stages close before the result is mailed, so that the host also hears of a failure in closing them.
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body);
#pragma unroll 1
    for (index_t chunk = plan.first_chunk + blockIdx.x; chunk < plan.end_chunk; chunk += gridDim.x) {
      node = tree.reduce(source{own, box, plan}, chunk * each, plan.total, plan.passes);
      if (threadIdx.x == 0) partials.put(chunk, node);
    }
  }
  if constexpr (has_stages<Closure>) __syncthreads();
  if (plan.end_chunk < plan.chunks || (plan.chunks > 1 && !finishes_last(plan))) return;
  [[maybe_unused]] const bool failed =
      !has_output<Closure> && (box.can_fail || has_stages<Closure>) && box.tag.has_failed();
  if (plan.chunks > 1) node = combine_partials(tree, partials, plan.chunks);
  if (threadIdx.x != 0) return;

  if constexpr (has_output<Closure>) {
    body.operation.store(body, 0, node);
  } else {
    post_value(plan.mailbox, plan.ticket + (failed ? 1 : 0), body.combine_on_device(identity, node));
  }
}

template <class Closure, int Rank, int Number>
__global__ void __launch_bounds__(reduction_block)
    plain_reduce(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE reduction_plan plan,
                 const PAR_DETAIL_IN_PLACE typename Closure::value_type identity,
                 const PAR_DETAIL_IN_PLACE Closure body) {
  declare_wide_kernel<false>();
  wait_for_prior_kernel();
  if constexpr (PAR_DETAIL_DEVICE_PASS) run_reduction<Closure, Rank, Number>(body, box, plan, identity);
}

template <class Closure, class... Words>
__global__ void __launch_bounds__(reduction_block)
    wide_reduce(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE reduction_plan plan,
                const PAR_DETAIL_IN_PLACE typename Closure::value_type identity, Words* __restrict__... words) {
  const rebuilt_closure<Closure, true, false, Words...> body(words...);
  if constexpr (PAR_DETAIL_DEVICE_PASS) run_reduction<Closure, 1, wide_reduction>(body.get(), box, plan, identity);
}

template <class Closure, int Rank, std::size_t... Words>
void list_reduction_kernels(const void** kernels, std::index_sequence<Words...>) {
  kernels[plain_reduction] = reinterpret_cast<const void*>(&plain_reduce<Closure, Rank, plain_reduction>);
  // Several larger values would not fit in a thread's registers.
  if constexpr (sizeof(typename Closure::value_type) <= 32) {
    kernels[striped_reduction] = reinterpret_cast<const void*>(&plain_reduce<Closure, Rank, striped_reduction>);
    if constexpr (Rank == 1 && sizeof...(Words) > 0) {
      kernels[wide_reduction] =
          reinterpret_cast<const void*>(&wide_reduce<Closure, typename restrict_word<Words>::type...>);
    }
  }
}

}  // namespace par::detail
#endif
