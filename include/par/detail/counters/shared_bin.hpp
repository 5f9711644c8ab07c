// A bin of a table in a GPU block's shared memory, whose atomics work on whole words.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/reductions/atomic_steps.hpp>

#include <cmath>
#include <type_traits>

namespace par::detail {

/// A sum of floats with twice their digits: what rounding drops from `high` is kept in `low`. Most GPUs add doubles 64
/// times as slowly as floats.
struct alignas(8) float_pair {
  float high = 0, low = 0;

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE float_pair& operator+=(float_pair more) {
    // These calls keep the compiler from fusing or reordering the steps of the two-sum.
    const float sum = __fadd_rn(high, more.high), of_more = __fsub_rn(sum, high);
    const float dropped = __fadd_rn(__fsub_rn(high, __fsub_rn(sum, of_more)), __fsub_rn(more.high, of_more));
    const bool is_finite = fabsf(sum) < INFINITY;
    const float rest = is_finite ? __fadd_rn(dropped, __fadd_rn(low, more.low)) : 0;
    high = __fadd_rn(sum, rest);
    low = fabsf(high) < INFINITY ? __fsub_rn(rest, __fsub_rn(high, sum)) : 0;
    return *this;
  }
#endif
};

/// For a table of `T`.
template <class T>
using shared_bin = std::conditional_t<real<T>, std::conditional_t<sizeof(T) == 8, double, float_pair>,
                                      std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>>;

#if PAR_DETAIL_GPU_COMPILER
template <class T>
__device__ PAR_DETAIL_INLINE shared_bin<T> as_bin(T value) {
  if constexpr (std::is_same_v<shared_bin<T>, float_pair>) {
    return {static_cast<float>(value), 0};
  } else {
    return static_cast<shared_bin<T>>(value);
  }
}

template <class Bin>
__device__ PAR_DETAIL_INLINE bool is_zero(Bin total) {
  if constexpr (std::is_same_v<Bin, float_pair>) {
    return total.high == 0;
  } else {
    return total == 0;
  }
}

template <class Bin>
__device__ PAR_DETAIL_INLINE void add_in_shared(Bin* bin, Bin term) {
  if constexpr (std::is_same_v<Bin, float_pair>) {
    auto* const word = reinterpret_cast<unsigned long long*>(bin);
    for (unsigned long long seen = *word, expected = ~seen; seen != expected;) {
      expected = seen;
      seen = atomicCAS(word, expected, same_bits<unsigned long long>(same_bits<float_pair>(expected) += term));
    }
  } else if constexpr (std::is_same_v<Bin, unsigned long long>) {
    // One atomic of 64 bits would be a retry loop too. The upper word is rarely needed.
    auto* const words = reinterpret_cast<unsigned*>(bin);
    const auto upper = static_cast<unsigned>((term + atomicAdd(words, static_cast<unsigned>(term))) >> 32);
    if (upper != 0) atomicAdd(words + 1, upper);
  } else {
    atomicAdd(bin, term);
  }
}

/// par::atomic_add would act once for a whole team.
template <class Total, class Bin>
__device__ PAR_DETAIL_INLINE void add_in_table(Total& bin, Bin total) {
  if constexpr (std::is_same_v<Bin, float_pair>) {
    // The cache's own units make these additions.
    atomicAdd(&bin, static_cast<double>(total.high));
    if (total.low != 0) atomicAdd(&bin, static_cast<double>(total.low));
  } else {
    take_step<add>(bin, static_cast<Total>(total));
  }
}
#endif

}  // namespace par::detail
