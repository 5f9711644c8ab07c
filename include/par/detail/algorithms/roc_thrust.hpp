// The algorithms on an AMD GPU where rocThrust is installed.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/own_sort.hpp>
#include <par/detail/algorithms/thrust_policy.hpp>
#include <par/view.hpp>

#include <type_traits>

#if PAR_DETAIL_AMD
#include <thrust/copy.h>
#include <thrust/functional.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

namespace par::detail {

template <class Key, class Values, class Less>
void vendor_sort(const gpu_access& gpu, const view<Key>& keys, const view<Key>& /*spare_keys*/, const Values& values,
                 const Values& /*spare_values*/, const Less& less) {
  const auto order = [&] {
    // Thrust sorts by digits when it sees its own comparison, which suits integers but not NaNs.
    if constexpr (radix_sortable<Key, Less> && !real<Key>) {
      return thrust::less<Key>{};
    } else {
      return order_for<Key>(less);
    }
  }();
  Key* const first = gpu_address(keys);
  if constexpr (std::is_same_v<Values, nothing>) {
    thrust::stable_sort(policy_for(gpu), first, first + keys.size(), order);
  } else {
    thrust::stable_sort_by_key(policy_for(gpu), first, first + keys.size(), gpu_address(values), order);
  }
}

template <class T, class Initial, class Operation>
void vendor_scan(const gpu_access& gpu, const view<T>& values, const Initial& initial, const Operation& operation) {
  T* const first = gpu_address(values);
  const returning<T, Operation> join{operation};
  if constexpr (std::is_same_v<Initial, nothing>) {
    thrust::inclusive_scan(policy_for(gpu), first, first + values.size(), first, join);
  } else {
    thrust::exclusive_scan(policy_for(gpu), first, first + values.size(), first, initial, join);
  }
}

template <class T, class Predicate>
void vendor_select(const gpu_access& gpu, const view<const T>& values, const view<T>& kept, const view<index_t>& count,
                   const Predicate& predicate) {
  const T* const first = gpu_address(values);
  const T* const end = thrust::copy_if(policy_for(gpu), first, first + values.size(), gpu_address(kept),
                                       returning<bool, Predicate>{predicate});
  const index_t size = end - gpu_address(kept);
  gpu.check(hipMemcpyWithStream(gpu_address(count), &size, sizeof size, hipMemcpyHostToDevice, stream_of(gpu)));
}

}  // namespace par::detail
#endif
