// Sort and scan against Thrust: as it is usually called, and with its memory kept and its waits removed.
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <par/algorithms.hpp>
#include <random>
#include <vector>

#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace algorithms {

/// Each of these algorithms asks for one block.
struct kept_memory {
  using value_type = char;
  const bench::device_buffer<char>* block;

  char* allocate(std::ptrdiff_t bytes) const {
    if (static_cast<std::size_t>(bytes) > block->bytes()) throw std::bad_alloc();
    return block->get();
  }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) const {}
};

/// With `restores`, every run first copies the input back, as a sort needs.
template <class T, class WithPar, class WithThrust>
void compare(const char* work, const std::vector<T>& input, const std::vector<T>& expected, bool restores,
             const WithPar& with_par, const WithThrust& with_thrust) {
  const auto n = static_cast<int>(input.size());
  const par::array<T> original(input), values(n);
  original.prefetch();
  const bench::device_buffer<T> raw_original(input), raw(input);
  const bench::device_buffer<char> scratch(2 * raw.bytes() + (1 << 20));
  const auto restore = [&] { par::copy(original, values); };
  const auto restore_raw = [&] {
    bench::check(cudaMemcpyAsync(raw.get(), raw_original.get(), raw.bytes(), cudaMemcpyDeviceToDevice));
  };

  bench::contest contest(work, n, restores ? 0 : 2.0 * raw.bytes(), bench::wait_for_gpu);
  contest.enter(
      "par",
      [&] {
        if (restores) restore();
        with_par(values);
      },
      [&](const bench::action& run) {
        restore();
        run();
        return values.to_vector() == expected;
      });
  const auto enter_thrust = [&](const char* name, auto policy) {
    contest.enter(
        name,
        [&, policy] {
          if (restores) restore_raw();
          with_thrust(policy, raw.get(), raw.get() + n);
        },
        [&](const bench::action& run) {
          restore_raw();
          run();
          return raw.to_vector() == expected;
        });
  };
  enter_thrust("Thrust", thrust::cuda::par);
  enter_thrust("Thrust, tuned", thrust::cuda::par_nosync(kept_memory{&scratch}));
  contest.run();
}

void sort(int n) {
  // Made in order and then shuffled, which is far quicker than sorting on the host.
  std::vector<float> sorted(n);
  const int middle = n / 2;
  for (int i = 0; i < n; ++i) sorted[i] = static_cast<float>(i - middle) * 0.37F;
  std::vector<float> input = sorted;
  std::ranges::shuffle(input, std::minstd_rand(1));
  compare(
      "sort f32", input, sorted, true, [](const auto& values) { par::sort(values); },
      [](auto policy, float* first, float* last) { thrust::sort(policy, first, last); });
}

void scan(int n) {
  std::vector<unsigned> input(n), sums(n);
  std::ranges::generate(input, std::minstd_rand(2));
  std::inclusive_scan(input.begin(), input.end(), sums.begin());
  compare(
      "scan u32", input, sums, false, [](const auto& values) { par::inclusive_scan(values); },
      [](auto policy, unsigned* first, unsigned* last) { thrust::inclusive_scan(policy, first, last, first); });
}

}  // namespace algorithms

void bench::suite() {
  for (const int n : {1 << 20, 1 << 26}) {
    if (is_wanted("sort f32")) algorithms::sort(n);
    if (is_wanted("scan u32")) algorithms::scan(n);
  }
}
