// The algorithms on a GPU. They use the vendor's library, and par's own kernels where there is none.
// A function that holds a check also gets par's kernels: a library's would wait for ever for a thread that failed.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_calls.hpp>
#include <par/detail/algorithms/own_scan.hpp>
#include <par/detail/algorithms/own_sort.hpp>
#include <par/view.hpp>

#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
#if !PAR_DETAIL_HIP
#include <par/detail/algorithms/cuda.hpp>
#define PAR_DETAIL_VENDOR_ALGORITHMS 1
#elif PAR_DETAIL_AMD && __has_include(<thrust/system/hip/execution_policy.h>)
#include <par/detail/algorithms/roc_thrust.hpp>
#define PAR_DETAIL_VENDOR_ALGORITHMS 1
#else
#define PAR_DETAIL_VENDOR_ALGORITHMS 0
#endif

namespace par::detail {

inline constexpr bool has_vendor_algorithms = PAR_DETAIL_VENDOR_ALGORITHMS;

// Before version 2.8, CUB's scans and selections count in an int, and round that up to whole tiles.
#if !PAR_DETAIL_HIP && CUB_VERSION < 200800
inline constexpr index_t longest_vendor_scan = INT32_MAX - (1 << 20);
#else
inline constexpr index_t longest_vendor_scan = INT64_MAX;
#endif

/// It never runs. Its shared memory shows whether the function holds a check.
template <class Function, class Result, class... Values>
__global__ void call_once(Function function, Result* result, const Values*... values) {
  *result = function(*values...);
}

template <class Function, class Result, class... Values>
PAR_DETAIL_PER_MODULE bool holds_check(const gpu_access& gpu) {
  static const bool found = [&] {
    PAR_DETAIL_RUNTIME(FuncAttributes) attributes{};
    gpu.check(PAR_DETAIL_RUNTIME(FuncGetAttributes)(
        &attributes, reinterpret_cast<const void*>(&call_once<returning<Result, Function>, Result, Values...>)));
    return attributes.sharedSizeBytes >= failure_marker_bytes;
  }();
  return found;
}

template <class Key, class Values, class Less>
void sort_on(const gpu_access& gpu, const view<Key>& keys, const view<Key>& spare_keys, const Values& values,
             const Values& spare_values, const Less& less) {
  if constexpr (has_vendor_algorithms && radix_sortable<Key, Less>) {
    vendor_sort(gpu, keys, spare_keys, values, spare_values, less);
  } else {
    if constexpr (has_vendor_algorithms) {
      if (!holds_check<Less, bool, Key, Key>(gpu))
        return vendor_sort(gpu, keys, spare_keys, values, spare_values, less);
    }
    own_sort(gpu, keys.size(), gpu_address(keys), gpu_address(spare_keys), gpu_address(values),
             gpu_address(spare_values), order_for<Key>(less));
  }
}

template <class T, class Initial, class Operation>
void scan_on(const gpu_access& gpu, const view<T>& values, const Initial& initial, const Operation& operation) {
  constexpr bool only_adds = number<T> && std::is_same_v<Operation, add>;
  if constexpr (has_vendor_algorithms && only_adds && longest_vendor_scan == INT64_MAX) {
    vendor_scan(gpu, values, initial, operation);
  } else {
    if constexpr (has_vendor_algorithms) {
      if (values.size() <= longest_vendor_scan && !holds_check<Operation, T, T, T>(gpu))
        return vendor_scan(gpu, values, initial, operation);
    }
    own_scan(gpu, gpu_address(values), values.size(), initial, returning<T, Operation>{operation});
  }
}

template <class T, class Predicate>
void select_on(const gpu_access& gpu, const view<const T>& values, const view<T>& kept, const view<index_t>& count,
               const Predicate& predicate) {
  if constexpr (has_vendor_algorithms) {
    if (values.size() <= longest_vendor_scan && !holds_check<Predicate, bool, T>(gpu))
      return vendor_select(gpu, values, kept, count, predicate);
  }
  own_select(gpu, gpu_address(values), values.size(), gpu_address(kept), gpu_address(count),
             returning<bool, Predicate>{predicate});
}

}  // namespace par::detail
#endif
