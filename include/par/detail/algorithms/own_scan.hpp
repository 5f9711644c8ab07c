// par's own scan and selection: total each run, scan the totals, then finish each run.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/own_pass.hpp>

#include <cstdint>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

template <class T, class Join>
struct total_runs {
  const T* values;
  T* totals;
  Join join;

  __device__ void operator()(index_t first, index_t end) const {
    T total = values[first];
    for (index_t i = first + 1; i < end; ++i) total = join(total, values[i]);
    totals[first / run_length] = total;
  }
};

template <class T, class Initial, class Join>
struct scan_runs {
  T* values;
  const T* scanned_totals;
  Initial initial;
  Join join;

  __device__ void operator()(index_t first, index_t end) const {
    if constexpr (std::is_same_v<Initial, nothing>) {
      T sum = first == 0 ? values[0] : join(scanned_totals[first / run_length - 1], values[first]);
      values[first] = sum;
      for (index_t i = first + 1; i < end; ++i) values[i] = sum = join(sum, values[i]);
    } else {
      T sum = first == 0 ? initial : join(initial, scanned_totals[first / run_length - 1]);
      for (index_t i = first; i + 1 < end; ++i) {
        const T next = join(sum, values[i]);
        values[i] = sum;
        sum = next;
      }
      values[end - 1] = sum;
    }
  }
};

/// Inclusive if `initial` is nothing.
template <class T, class Initial, class Join>
void own_scan(const gpu_access& gpu, T* values, index_t size, const Initial& initial, const Join& join) {
  // No run needs the total of the last.
  const index_t totalled = runs_in(size) - 1;
  const gpu_scratch room(gpu, totalled * sizeof(T));
  T* const totals = room.get<T>();
  if (totalled > 0) {
    zero_on(gpu, totals, totalled);  // A thread that fails leaves its total unwritten.
    start_pass(gpu, totalled * run_length, total_runs<T, Join>{values, totals, join});
    own_scan(gpu, totals, totalled, nothing{}, join);
  }
  start_pass(gpu, size, scan_runs<T, Initial, Join>{values, totals, initial, join});
}

/// One bit for each element of a run.
using run_mask = std::uint16_t;
static_assert(8 * sizeof(run_mask) == run_length);

template <class T, class Predicate>
struct judge_runs {
  const T* values;
  run_mask* masks;
  index_t* counts;
  Predicate predicate;

  __device__ void operator()(index_t first, index_t end) const {
    unsigned mask = 0;
    for (index_t i = first; i < end; ++i) mask |= (predicate(values[i]) ? 1U : 0U) << (i - first);
    masks[first / run_length] = static_cast<run_mask>(mask);
    counts[first / run_length] = __popc(mask);
  }
};

template <class T>
struct gather_runs {
  const T* values;
  const run_mask* masks;
  const index_t* scanned_counts;
  T* kept;

  __device__ void operator()(index_t first, index_t end) const {
    const unsigned mask = masks[first / run_length];
    T* next = kept + (first == 0 ? 0 : scanned_counts[first / run_length - 1]);
    for (index_t i = first; i < end; ++i) {
      if ((mask >> (i - first) & 1) != 0) *next++ = values[i];
    }
  }
};

template <class T, class Predicate>
void own_select(const gpu_access& gpu, const T* values, index_t size, T* kept, index_t* count,
                const Predicate& predicate) {
  const index_t runs = runs_in(size);
  const gpu_scratch mask_room(gpu, runs * sizeof(run_mask)), count_room(gpu, runs * sizeof(index_t));
  auto* const masks = mask_room.get<run_mask>();
  auto* const counts = count_room.get<index_t>();
  // A thread that fails then keeps nothing.
  zero_on(gpu, masks, runs);
  zero_on(gpu, counts, runs);
  start_pass(gpu, size, judge_runs<T, Predicate>{values, masks, counts, predicate});
  own_scan(gpu, counts, runs, nothing{}, add{});
  start_pass(gpu, size, gather_runs<T>{values, masks, counts, kept});
  copy_on(gpu, count, counts + runs - 1, 1);
}

}  // namespace par::detail
#endif
