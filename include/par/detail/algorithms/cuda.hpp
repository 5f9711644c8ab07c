// The algorithms on an NVIDIA GPU: the only place where they use CUB. Another vendor needs these four functions:
// sort_on, scan_on, select_on and histogram_on.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/gpu_kernels.hpp>
#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/detail/results/reduction_closure.hpp>
#include <par/view.hpp>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace par::detail {

inline cudaStream_t stream_of(const gpu_access& gpu) { return static_cast<cudaStream_t>(gpu.stream()); }

class gpu_scratch {
 public:
  gpu_scratch(const gpu_access& gpu, std::size_t bytes) : gpu_(gpu), block_(gpu.allocate(bytes)) {}
  ~gpu_scratch() { gpu_.free(block_); }
  gpu_scratch(const gpu_scratch&) = delete;
  gpu_scratch& operator=(const gpu_scratch&) = delete;

  void* get() const { return block_; }

 private:
  const gpu_access& gpu_;
  void* block_;
};

/// CUB is called once to learn how much memory it needs, and once to work.
template <class Call>
void call_cub(const gpu_access& gpu, const Call& call) {
  std::size_t bytes = 0;
  gpu.check(call(nullptr, bytes));
  const gpu_scratch scratch(gpu, bytes);
  gpu.check(call(scratch.get(), bytes));
}

template <class... Parameters>
void start_kernel(const gpu_access& gpu, void (*kernel)(Parameters...), index_t blocks, std::size_t shared_bytes,
                  std::type_identity_t<Parameters>... parameters) {
  void* list[] = {static_cast<void*>(&parameters)...};
  gpu.check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks), algorithm_block,
                             list, shared_bytes, stream_of(gpu)));
}

/// Gives a function a result type that host code can see, which a `__device__` lambda lacks.
template <class Result, class Function>
struct returning {
  Function function;

  template <class... Values>
  __device__ Result operator()([[maybe_unused]] const Values&... values) const {
#if PAR_DETAIL_DEVICE_PASS
    return value_as<Result>(function(values...));
#else
    __builtin_unreachable();
#endif
  }
};

inline no_values* gpu_address(no_values /*none*/) { return nullptr; }

template <class T>
void bring_home(const gpu_access& gpu, cub::DoubleBuffer<T>& sorted, T* home, index_t size) {
  if (sorted.Current() == home) return;
  gpu.check(cudaMemcpyAsync(home, sorted.Current(), size * sizeof(T), cudaMemcpyDeviceToDevice, stream_of(gpu)));
}

template <class Key, class Value>
void radix_sort(const gpu_access& gpu, index_t size, Key* keys, Key* spare_keys, Value* values, Value* spare_values) {
  cub::DoubleBuffer<Key> by(keys, spare_keys);
  cub::DoubleBuffer<Value> carried(values, spare_values);
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Value, no_values>) {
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
void sort_on(const gpu_access& gpu, const view<Key>& keys, const view<Key>& spare_keys, const Values& values,
             const Values& spare_values, const Less& less) {
  if constexpr (radix_sortable<Key, Less>) {
    radix_sort(gpu, keys.size(), gpu_address(keys), gpu_address(spare_keys), gpu_address(values),
               gpu_address(spare_values));
  } else {
    const returning<bool, Less> before{less};
    call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
      if constexpr (std::is_same_v<Values, no_values>) {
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
void scan_on(const gpu_access& gpu, const view<T>& values, const Initial& initial, const Operation& operation) {
  T* const data = gpu_address(values);
  const auto join = [&] {
    // CUB is tuned for its own addition.
    if constexpr (number<T> && sizeof(T) >= sizeof(int) && std::is_same_v<Operation, add>) {
      return cuda::std::plus<>{};
    } else {
      return returning<T, Operation>{operation};
    }
  }();
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<Initial, no_values>) {
      return cub::DeviceScan::InclusiveScan(scratch, bytes, data, data, join, values.size(), stream_of(gpu));
    } else {
      return cub::DeviceScan::ExclusiveScan(scratch, bytes, data, data, join, initial, values.size(), stream_of(gpu));
    }
  });
}

template <class T, class Predicate>
void select_on(const gpu_access& gpu, const view<const T>& values, const view<T>& kept, const view<index_t>& count,
               const Predicate& predicate) {
  call_cub(gpu, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, gpu_address(values), gpu_address(kept), gpu_address(count),
                                 values.size(), returning<bool, Predicate>{predicate}, stream_of(gpu));
  });
}

template <class T>
void histogram_on(const gpu_access& gpu, const view<const T>& values, const view<index_t>& counts,
                  const even_bins& bins) {
  const index_t size = values.size();
  const bool shared = bins.count <= most_shared_bins;
  const index_t blocks =
      std::min<index_t>(size / (16 * algorithm_block), 16 * gpu.multiprocessors()) + (size >> 31) + 1;
  start_kernel(gpu, shared ? count_bins<true, T> : count_bins<false, T>, blocks,
               shared ? bins.count * sizeof(unsigned) : 0, gpu_address(values), size, bins,
               reinterpret_cast<unsigned long long*>(gpu_address(counts)));
}

}  // namespace par::detail
