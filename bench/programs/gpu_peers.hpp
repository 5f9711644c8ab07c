// The programs' peers on the GPU. peers.hpp says what each function does.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

#include <algorithm>

#include "harness/cuda.hpp"
#include "programs/raw.hpp"

namespace programs {

constexpr int warp_lanes = 32, block_threads = 256, block_rows = block_threads / warp_lanes;

__device__ inline int global_thread() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__device__ inline double warp_total(double own) {
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  return own;
}

template <class Body>
__global__ void each_kernel(int count, Body body) {
  if (global_thread() < count) body(global_thread());
}

template <int Rank, class Body>
__global__ void box_kernel(box<Rank> space, Body body) {
  const int x = global_thread(), y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < space.width() && y < space.count[Rank - 2]) space.call(body, static_cast<int>(blockIdx.z), y, x);
}

template <class Body>
__global__ void sum_kernel(double* result, int count, Body body) {
  __shared__ double of_warp[block_rows];
  double own = 0;
  for (int i = global_thread(); i < count; i += static_cast<int>(gridDim.x) * block_threads) own += body(i);
  own = warp_total(own);
  if (threadIdx.x % warp_lanes == 0) of_warp[threadIdx.x / warp_lanes] = own;
  __syncthreads();
  if (threadIdx.x >= warp_lanes) return;
  own = warp_total(threadIdx.x < block_rows ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(result, own);
}

template <class Body>
__global__ void warp_rows_kernel(double* results, int rows, const int* starts, Body body) {
  const int row = global_thread() / warp_lanes, lane = global_thread() % warp_lanes;
  if (row >= rows) return;
  double own = 0;
  for (int k = starts[row] + lane, end = starts[row + 1]; k < end; k += warp_lanes) own += body(row, k);
  own = warp_total(own);
  if (lane == 0) results[row] = own;
}

/// As cub::DeviceSegmentedReduce, which cannot tell a body its row.
template <int Threads, class Body>
__global__ void block_rows_kernel(double* results, const int* starts, Body body) {
  using reducer = cub::BlockReduce<double, Threads>;
  __shared__ typename reducer::TempStorage room;
  const int row = static_cast<int>(blockIdx.x), lane = static_cast<int>(threadIdx.x);
  double own = 0;
  for (int k = starts[row] + lane, end = starts[row + 1]; k < end; k += Threads) own += body(row, k);
  own = reducer(room).Sum(own);
  if (lane == 0) results[row] = own;
}

constexpr int parts_of(int count, int size) { return (count + size - 1) / size; }

struct by_hand {
  static constexpr const char* name = "hand-written";

  template <class Body>
  static void each(int count, const Body& body) {
    each_kernel<<<parts_of(count, block_threads), block_threads>>>(count, body);
  }

  template <int Rank, class Body>
  static void each(const box<Rank>& space, const Body& body) {
    const dim3 grid(parts_of(space.width(), warp_lanes), parts_of(space.count[Rank - 2], block_rows),
                    Rank == 3 ? space.count[0] : 1);
    box_kernel<<<grid, dim3(warp_lanes, block_rows)>>>(space, body);
  }

  template <class Body>
  static void sum_into(double* result, int count, const Body& body) {
    static const int resident_blocks = 8 * par::current_device().multiprocessors();
    cudaMemsetAsync(result, 0, sizeof *result);
    sum_kernel<<<std::min(resident_blocks, parts_of(count, block_threads)), block_threads>>>(result, count, body);
  }

  template <class Body>
  static void sum_rows(double* results, int rows, const int* starts, const Body& body) {
    warp_rows_kernel<<<parts_of(rows, block_rows), block_threads>>>(results, rows, starts, body);
  }
};

template <int Rank, class Body>
struct at_position {
  box<Rank> space;
  Body body;

  __device__ void operator()(int position) const {
    const int row = position / space.width(), height = space.count[Rank - 2];
    space.call(body, row / height, Rank == 3 ? row % height : row, position % space.width());
  }
};

/// The host has to see the type of a term.
template <class Body>
struct term {
  Body body;
  __device__ double operator()(int i) const { return body(i); }
};

struct with_thrust {
  static constexpr const char* name = "Thrust and CUB";

  template <class Body>
  static void each(int count, const Body& body) {
    thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<int>(0), count, body);
  }

  template <int Rank, class Body>
  static void each(const box<Rank>& space, const Body& body) {
    each(space.rows() * space.width(), at_position<Rank, Body>{space, body});
  }

  template <class Body>
  static void sum_into(double* result, int count, const Body& body) {
    static const bench::device_buffer<char> room(1 << 20);
    std::size_t bytes = room.bytes();
    const auto terms = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), term<Body>{body});
    bench::check(cub::DeviceReduce::Sum(room.get(), bytes, terms, result, count));
  }

  template <class Body>
  static void sum_rows(double* results, int rows, const int* starts, const Body& body) {
    constexpr int threads = 128;
    block_rows_kernel<threads><<<rows, threads>>>(results, starts, body);
  }
};

using first_peer = by_hand;
using second_peer = with_thrust;

inline double fetch(const double* value) {
  static double* pinned = nullptr;
  if (pinned == nullptr) bench::check(cudaMallocHost(&pinned, sizeof *pinned));
  bench::check(cudaMemcpy(pinned, value, sizeof *pinned, cudaMemcpyDeviceToHost));
  return *pinned;
}

inline void wait_for_peers() { bench::wait_for_gpu(); }

}  // namespace programs
