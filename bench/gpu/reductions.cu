// Reductions against Thrust and CUB, and append_buffer against a hand-written kernel.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform_reduce.h>
#include <cub/device/device_reduce.cuh>

#include <algorithm>
#include <cmath>
#include <par/par.hpp>
#include <random>
#include <vector>

#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace reductions {

std::vector<float> random_floats(int n, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> values(n);
  for (float& value : values) value = static_cast<float>(random() >> 7) * 0x1p-24F;
  return values;
}

bool is_near(float value, double exact) { return std::abs(value - exact) <= 1e-4 * exact; }

bench::checker expect_near(float& result, double exact) {
  return [&result, exact](const bench::action& run) {
    result = 0;
    run();
    return is_near(result, exact);
  };
}

/// CUB at its best: its memory is ready beforehand, and it writes its result straight to the host's.
class cub_reduction {
 public:
  cub_reduction() { bench::check(cudaHostAlloc(&result_, sizeof *result_, cudaHostAllocMapped)); }
  ~cub_reduction() { cudaFreeHost(result_); }

  template <class Call>
  void enter(bench::contest& contest, double exact, Call call) {
    const auto run = [this, call] {
      std::size_t bytes = scratch_.bytes();
      bench::check(call(scratch_.get(), bytes, result_));
      bench::check(cudaStreamSynchronize(nullptr));
    };
    contest.enter("CUB", run, expect_near(*result_, exact));
  }

 private:
  bench::device_buffer<char> scratch_{1 << 20};
  float* result_ = nullptr;
};

struct inputs {
  inputs(int n, unsigned seed) : host(random_floats(n, seed)), managed(host), raw(host) {}
  std::vector<float> host;
  par::array<const float> managed;
  bench::device_buffer<float> raw;
};

void sum(const inputs& in) {
  const auto n = static_cast<int>(in.host.size());
  double exact = 0;
  for (const float value : in.host) exact += value;
  const auto a = in.managed;
  const float* const raw = in.raw.get();
  const auto item = [=] __device__(int i) { return a[i]; };
  float result = 0;
  cub_reduction cub;

  bench::contest contest("sum f32", n, 4.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { result = par::sum<float>(n, item); }, expect_near(result, exact));
  contest.enter("Thrust", [&] { result = thrust::reduce(thrust::device, raw, raw + n); }, expect_near(result, exact));
  cub.enter(contest, exact, [=](void* scratch, std::size_t& bytes, float* out) {
    return cub::DeviceReduce::Sum(scratch, bytes, raw, out, n);
  });
  contest.run();
}

struct raw_product {
  const float *a, *b;
  __device__ float operator()(int i) const { return a[i] * b[i]; }
};

void dot(const inputs& x, const inputs& y) {
  const auto n = static_cast<int>(x.host.size());
  double exact = 0;
  for (int i = 0; i < n; ++i) exact += double{x.host[i]} * y.host[i];
  const auto a = x.managed, b = y.managed;
  const auto product = [=] __device__(int i) { return a[i] * b[i]; };
  const raw_product raw{x.raw.get(), y.raw.get()};
  float result = 0;
  cub_reduction cub;

  bench::contest contest("dot f32", n, 8.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { result = par::sum<float>(n, product); }, expect_near(result, exact));
  cub.enter(contest, exact, [=](void* scratch, std::size_t& bytes, float* out) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0), out, n,
                                              cuda::std::plus<>{}, raw, 0.0F);
  });
  contest.run();
}

struct summary {
  float sum = 0, squares = 0, low = INFINITY, high = -INFINITY;
};

struct summarise {
  PAR_FN summary operator()(float x) const { return {x, x * x, x, x}; }
};

struct merge {
  PAR_FN summary operator()(const summary& a, const summary& b) const {
    return {a.sum + b.sum, a.squares + b.squares, fminf(a.low, b.low), fmaxf(a.high, b.high)};
  }
};

void four_values(const inputs& in) {
  const auto n = static_cast<int>(in.host.size());
  double sum = 0, squares = 0;
  for (const double value : in.host) {
    sum += value;
    squares += value * value;
  }
  const auto ends = std::ranges::minmax(in.host);
  const auto a = in.managed;
  const float* const raw = in.raw.get();
  const auto item = [=] __device__(int i) { return summarise{}(a[i]); };
  summary result;
  const auto check = [&](const bench::action& run) {
    result = {};
    run();
    return is_near(result.sum, sum) && is_near(result.squares, squares) && result.low == ends.min &&
           result.high == ends.max;
  };

  bench::contest contest("reduce four values", n, 4.0 * n, bench::wait_for_gpu);
  contest.enter("par", [&] { result = par::reduce(n, summary{}, merge{}, item); }, check);
  contest.enter(
      "Thrust",
      [&] { result = thrust::transform_reduce(thrust::device, raw, raw + n, summarise{}, summary{}, merge{}); }, check);
  contest.run();
}

__global__ void append_small(int n, const float* __restrict__ values, int* __restrict__ out, int* count) {
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): as CUDA is usually written
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && values[i] < 0.5F) out[atomicAdd(count, 1)] = i;
}

void append(const inputs& in) {
  const auto n = static_cast<int>(in.host.size());
  const auto holds_each_once = [&](const std::vector<int>& items) {
    std::vector<char> seen(n);
    for (const int i : items) ++seen.at(i);
    return std::ranges::equal(seen, in.host, [](char times, float value) { return times == (value < 0.5F ? 1 : 0); });
  };
  const auto a = in.managed;
  const par::append_buffer<int> out(n);
  const auto push = [=] __device__(int i) {
    if (a[i] < 0.5F) out.push_back(i);
  };
  const bench::device_buffer<int> raw_out(n), raw_count(1);

  bench::contest contest("append half", n, 6.0 * n, bench::wait_for_gpu);
  contest.enter(
      "par",
      [&] {
        out.clear();
        par::for_each(n, push);
      },
      [&](const bench::action& run) {
        out.items().fill(0);
        run();
        return holds_each_once(out.items().to_vector());
      });
  contest.enter(
      "hand-written",
      [&] {
        bench::check(cudaMemsetAsync(raw_count.get(), 0, sizeof(int)));
        append_small<<<(n + 255) / 256, 256>>>(n, in.raw.get(), raw_out.get(), raw_count.get());
      },
      [&](const bench::action& run) {
        bench::check(cudaMemset(raw_out.get(), 0, raw_out.bytes()));
        run();
        std::vector<int> items = raw_out.to_vector();
        items.resize(raw_count.to_vector()[0]);
        return holds_each_once(items);
      });
  contest.run();
}

}  // namespace reductions

void bench::suite() {
  for (const int n : {1 << 20, 1 << 24, 1 << 28}) {
    const reductions::inputs x(n, 1);
    if (is_wanted("sum f32")) reductions::sum(x);
    if (is_wanted("dot f32")) reductions::dot(x, {n, 2});
    if (is_wanted("reduce four values")) reductions::four_values(x);
    if (is_wanted("append half")) reductions::append(x);
  }
}
