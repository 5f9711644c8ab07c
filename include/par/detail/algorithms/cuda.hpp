// The algorithms on an NVIDIA GPU: the only place where they use CUB.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_calls.hpp>
#include <par/detail/algorithms/gpu_kernels.hpp>
#include <par/detail/algorithms/own_sort.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/view.hpp>

#include <par/detail/algorithms/without_cuda_half.hpp>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace par::detail {

/// CUB is called once to learn how much memory it needs, and once to work.
template <class Call>
void call_cub(const gpu_access& gpu, const Call& call) {
  std::size_t bytes = 0;
  gpu.check(call(nullptr, bytes));
  const gpu_scratch scratch(gpu, bytes);
  gpu.check(call(scratch.get(), bytes));
}

template <class T>
void bring_home(const gpu_access& gpu, cub::DoubleBuffer<T>& sorted, T* home, index_t size) {
  if (sorted.Current() != home) copy_on(gpu, home, sorted.Current(), size);
}

template <class Key, class Value>
void radix_sort(const gpu_access& gpu, index_t size, Key* keys, Key* spare_keys, Value* values, Value* spare_values) {
  cub::DoubleBuffer<Key> by(keys, spare_keys);
  cub::DoubleBuffer<Value> carried(values, spare_values);
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Value, nothing>) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, by, size, 0, 8 * sizeof(Key), stream_of(gpu));
    } else {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, by, carried, size, 0, 8 * sizeof(Key), stream_of(gpu));
    }
  });
  bring_home(gpu, by, keys, size);
  bring_home(gpu, carried, values, size);
  if constexpr (real<Key>) {
    const gpu_scratch flag(gpu, sizeof(bool));
    auto* const rotated = static_cast<bool*>(flag.get());
    const index_t blocks = std::min<index_t>(size / algorithm_block + 1, 2 * gpu.multiprocessors());
    start_kernel(gpu, rotate_leading_nans<Key, Value>, blocks, 0, keys, spare_keys, values, spare_values, size,
                 rotated);
    start_kernel(gpu, restore_rotated<Key, Value>, blocks, 0, keys, spare_keys, values, spare_values, size, rotated);
  }
}

template <class Key, class Values, class Less>
void vendor_sort(const gpu_access& gpu, const view<Key>& keys, const view<Key>& spare_keys, const Values& values,
                 const Values& spare_values, const Less& less) {
  if constexpr (radix_sortable<Key, Less> && std::is_arithmetic_v<Key>) {
    radix_sort(gpu, keys.size(), gpu_address(keys), gpu_address(spare_keys), gpu_address(values),
               gpu_address(spare_values));
  } else {
    const auto before = order_for<Key>(less);
    call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
      if constexpr (std::is_same_v<Values, nothing>) {
        return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, gpu_address(keys), keys.size(), before,
                                                    stream_of(gpu));
      } else {
        return cub::DeviceMergeSort::StableSortPairs(scratch, bytes, gpu_address(keys), gpu_address(values),
                                                     keys.size(), before, stream_of(gpu));
      }
    });
  }
}

template <class T, class Initial, class Operation>
void vendor_scan(const gpu_access& gpu, const view<T>& values, const Initial& initial, const Operation& operation) {
  T* const data = gpu_address(values);
  const auto join = [&] {
    // CUB is tuned for its own addition.
    if constexpr (number<T> && sizeof(T) >= sizeof(int) && std::is_same_v<Operation, add>) {
#if CUB_VERSION < 200800
      return cub::Sum{};
#else
      return cuda::std::plus<>{};
#endif
    } else {
      return returning<T, Operation>{operation};
    }
  }();
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Initial, nothing>) {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, data, data, join, values.size(), stream_of(gpu));
    } else {
      return cub::DeviceScan::ExclusiveScan(scratch, bytes, data, data, join, initial, values.size(), stream_of(gpu));
    }
  });
}

template <class T, class Predicate>
void vendor_select(const gpu_access& gpu, const view<const T>& values, const view<T>& kept, const view<index_t>& count,
                   const Predicate& predicate) {
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, gpu_address(values), gpu_address(kept), gpu_address(count),
                                 values.size(), returning<bool, Predicate>{predicate}, stream_of(gpu));
  });
}

}  // namespace par::detail
