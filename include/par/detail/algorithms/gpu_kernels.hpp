// The algorithms' own kernels, which use no vendor's library.
#pragma once

#include <par/config.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/detail/base/arithmetic.hpp>

#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

inline constexpr unsigned algorithm_block = 256;

/// Calls `run(i)` for this thread's share of 0 up to `size`.
template <class Run>
__device__ PAR_DETAIL_INLINE void across_grid(index_t size, const Run& run) {
  const index_t threads = index_t{gridDim.x} * algorithm_block;
#pragma unroll 4
  for (index_t i = index_t{blockIdx.x} * algorithm_block + threadIdx.x; i < size; i += threads) run(i);
}

// A radix sort puts the NaNs that have a sign first. These two move them to the end, and cost nothing without any.

template <class Key, class Value>
__global__ void rotate_leading_nans(const Key* keys, Key* spare_keys, const Value* values, Value* spare_values,
                                    index_t size, bool* rotated) {
  const bool any = is_nan(keys[0]);
  if (blockIdx.x == 0 && threadIdx.x == 0) *rotated = any;
  if (!any) return;
  const index_t leading = first_not(index_t{0}, size, [&](index_t k) {
    return is_nan(keys[k]) && same_bits<std::make_signed_t<bits_type<Key>>>(keys[k]) < 0;
  });
  across_grid(size, [&](index_t i) {
    const index_t target = i < leading ? size - leading + i : i - leading;
    spare_keys[target] = keys[i];
    if constexpr (!std::is_same_v<Value, nothing>) spare_values[target] = values[i];
  });
}

template <class Key, class Value>
__global__ void restore_rotated(Key* keys, const Key* spare_keys, Value* values, const Value* spare_values,
                                index_t size, const bool* rotated) {
  if (!*rotated) return;
  across_grid(size, [&](index_t i) {
    keys[i] = spare_keys[i];
    if constexpr (!std::is_same_v<Value, nothing>) values[i] = spare_values[i];
  });
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
