// Two ways for a block to add up its share of an array. par::sum does this for you, and repeatably.
#pragma once

#include <par/par.hpp>

inline constexpr int reduction_threads = 256;

/// One element for each thread, halved in shared memory until one is left. `partial` gets a sum for each block.
inline void sum_by_halving(const par::array<const float>& values, const par::array<float>& partial) {
  const auto halve = par::kernel([=] __device__(par::thread t) {
    const auto sums = t.view_of(t.shared<float[reduction_threads]>());
    const int own = t.thread_idx().x;
    const auto i = t.global_idx().x;
    sums[own] = i < values.size() ? values[i] : 0;
    t.sync();
    for (int half = reduction_threads / 2; half > 0; half /= 2) {
      if (own < half) sums[own] += sums[own + half];
      t.sync();
    }
    if (own == 0) partial[t.block_idx().x] = sums[0];
  });
  halve[{partial.size(), reduction_threads}]();
}

/// Lane 0 gets the sum.
PAR_FN inline float warp_sum(par::warp warp, float value) {
  for (int by = warp.size() / 2; by > 0; by /= 2) value += warp.shuffle_down(value, by);
  return value;
}

/// The faster way: many elements for each thread, then shuffles, and a single barrier.
inline void sum_by_shuffling(const par::array<const float>& values, const par::array<float>& partial) {
  const auto shuffle = par::kernel([=] __device__(par::thread t) {
    auto& warp_sums = t.shared<float[reduction_threads / 32]>();
    const par::warp warp = t.warp();
    float sum = 0;
    for (const auto i : t.grid_stride(values.size())) sum += values[i];
    sum = warp_sum(warp, sum);
    if (warp.lane() == 0) warp_sums[warp.index()] = sum;
    t.sync();
    if (warp.index() != 0) return;
    sum = warp_sum(warp, warp.lane() < reduction_threads / warp.size() ? warp_sums[warp.lane()] : 0);
    if (warp.lane() == 0) partial[t.block_idx().x] = sum;
  });
  shuffle[{partial.size(), reduction_threads}]();
}
