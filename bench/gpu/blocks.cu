// The kernels of the examples, beside the same kernels in CUDA.
#include <numeric>
#include <string>
#include <vector>

#include "../../examples/block_reduction.hpp"
#include "../../examples/matrix_product.hpp"
#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace {

template <int Width>
__global__ void cuda_product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int rows,
                             int columns, int depth) {
  __shared__ float tile_a[Width][Width], tile_b[Width][Width];
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): as CUDA is usually written
  const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * Width + tx, y = blockIdx.y * Width + ty;
  float total = 0;
  for (int base = 0; base < depth; base += Width) {
    tile_a[ty][tx] = y < rows && base + tx < depth ? a[y * depth + base + tx] : 0;
    tile_b[ty][tx] = x < columns && base + ty < depth ? b[(base + ty) * columns + x] : 0;
    __syncthreads();
    for (int k = 0; k < Width; ++k) total += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  if (y < rows && x < columns) c[y * columns + x] = total;
}

__global__ void cuda_halving(const float* __restrict__ values, float* __restrict__ partial, int count) {
  __shared__ float sums[reduction_threads];
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): as CUDA is usually written
  const int own = threadIdx.x, i = blockIdx.x * blockDim.x + own;
  sums[own] = i < count ? values[i] : 0;
  __syncthreads();
  for (int half = reduction_threads / 2; half > 0; half /= 2) {
    if (own < half) sums[own] += sums[own + half];
    __syncthreads();
  }
  if (own == 0) partial[blockIdx.x] = sums[0];
}

__device__ float cuda_warp_sum(float value) {
  for (int by = 16; by > 0; by /= 2) value += __shfl_down_sync(~0U, value, by);
  return value;
}

__global__ void cuda_shuffling(const float* __restrict__ values, float* __restrict__ partial, int count) {
  __shared__ float warp_sums[reduction_threads / 32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float sum = 0;
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): as CUDA is usually written
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) sum += values[i];
  sum = cuda_warp_sum(sum);
  if (lane == 0) warp_sums[warp] = sum;
  __syncthreads();
  if (warp != 0) return;
  sum = cuda_warp_sum(lane < reduction_threads / 32 ? warp_sums[lane] : 0);
  if (lane == 0) partial[blockIdx.x] = sum;
}

/// Small whole numbers, whose sums are exact in any order.
par::array<float> noise(int count, int seed) {
  const par::array<float> values(count);
  par::for_each(count, [=] __device__(int i) { values[i] = static_cast<float>(par::rng(seed, i)() % 8); });
  return values;
}

/// Enters both ways of filling an output, which `is_right` judges.
template <class Output, class Judge>
void compare(bench::contest& contest, const Output& out, const bench::action& with_par,
             const bench::device_buffer<float>& raw_out, const bench::action& with_cuda, const Judge& is_right) {
  contest.enter("par", with_par, [&](const bench::action& run) {
    out.fill(-1);
    run();
    return is_right(out.to_vector());
  });
  contest.enter("hand-written", with_cuda, [&](const bench::action& run) {
    bench::check(cudaMemset(raw_out.get(), 0xFF, raw_out.bytes()));
    run();
    return is_right(raw_out.to_vector());
  });
  contest.run();
}

template <int Width>
void time_product(int n) {
  const std::string work = "tiled product " + std::to_string(Width);
  if (!bench::is_wanted(work)) return;
  const par::array<float, 2> a = noise(n * n, 1).reshape(n, n).clone(), b = noise(n * n, 2).reshape(n, n).clone();
  const par::array<float, 2> c(n, n);
  const std::vector<float> left = a.to_vector(), right = b.to_vector();
  const bench::device_buffer<float> raw_a(left), raw_b(right), raw_c(left.size());
  const dim3 blocks((n + Width - 1) / Width, (n + Width - 1) / Width), threads(Width, Width);

  // Each row of the product adds up to that row of a, times the row sums of b.
  std::vector<double> row_sums(n);
  for (int y = 0; y < n; ++y) row_sums[y] = std::accumulate(&right[y * n], &right[y * n] + n, 0.0);
  const auto is_right = [&](const std::vector<float>& product) {
    for (int y = 0; y < n; ++y) {
      const double wanted = std::inner_product(row_sums.begin(), row_sums.end(), &left[y * n], 0.0);
      if (std::accumulate(&product[y * n], &product[y * n] + n, 0.0) != wanted) return false;
    }
    return true;
  };
  bench::contest contest(work, n, 0, bench::wait_for_gpu);
  compare(
      contest, c, [&] { multiply<Width>(a, b, c); }, raw_c,
      [&] { cuda_product<Width><<<blocks, threads>>>(raw_a.get(), raw_b.get(), raw_c.get(), n, n, n); }, is_right);
}

void time_sum(const std::string& work, int count, int blocks, decltype(sum_by_halving) with_par,
              decltype(cuda_halving) with_cuda) {
  if (!bench::is_wanted(work)) return;
  const par::array<float> values = noise(count, 3), partial(blocks);
  const std::vector<float> on_host = values.to_vector();
  const bench::device_buffer<float> raw_values(on_host), raw_partial(blocks);
  const auto total_of = [](const std::vector<float>& items) {
    return std::accumulate(items.begin(), items.end(), 0.0);
  };
  bench::contest contest(work, count, 4.0 * count, bench::wait_for_gpu);
  compare(
      contest, partial, [&] { with_par(values, partial); }, raw_partial,
      [&] { with_cuda<<<blocks, reduction_threads>>>(raw_values.get(), raw_partial.get(), count); },
      [&, wanted = total_of(on_host)](const std::vector<float>& sums) { return total_of(sums) == wanted; });
}

}  // namespace

void bench::suite() {
  for (const int n : {1000, 4096}) {
    time_product<16>(n);
    time_product<32>(n);
  }
  for (const int count : {1 << 22, 1 << 27}) {
    time_sum("block sum by halving", count, count / reduction_threads, sum_by_halving, cuda_halving);
    time_sum("block sum by shuffling", count, 8 * par::current_device().multiprocessors(), sum_by_shuffling,
             cuda_shuffling);
  }
}
