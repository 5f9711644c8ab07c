// A sum and a sort on the CPU, against threads and the standard library.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <par/algorithms.hpp>
#include <random>
#include <thread>
#include <vector>

#include "harness/contest.hpp"

namespace {

std::vector<float> random_floats(int n) {
  std::minstd_rand random(1);
  std::vector<float> values(n);
  for (float& value : values) value = static_cast<float>(random() >> 7) * 0x1p-24F;
  return values;
}

/// In doubles, because a running float total of this many values is wrong in its first digits.
float sum_with_threads(const std::vector<float>& values) {
  const int count = par::cpu().multiprocessors();
  std::vector<double> parts(count);
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int t = 0; t < count; ++t) {
      const auto edge = [&](int part) { return values.begin() + std::ssize(values) * part / count; };
      threads.emplace_back(
          [&parts, t, first = edge(t), last = edge(t + 1)] { parts[t] = std::reduce(first, last, 0.0); });
    }
  }
  return static_cast<float>(std::reduce(parts.begin(), parts.end()));
}

void sum(int n) {
  const std::vector<float> values = random_floats(n);
  const double exact = std::accumulate(values.begin(), values.end(), 0.0);
  const par::array<const float> a(values);
  float result = 0;
  const auto check = [&](const bench::action& run) {
    result = 0;
    run();
    return std::abs(result - exact) < 1e-5 * exact;
  };
  bench::contest contest("CPU sum f32", n, 4.0 * n);
  contest.enter("par", [&] { result = par::sum<float>(n, [=](int i) { return a[i]; }); }, check);
  contest.enter("std::thread", [&] { result = sum_with_threads(values); }, check);
  contest.let_pools_rest();
  contest.run();
}

void sort(int n) {
  const std::vector<float> input = random_floats(n);
  std::vector<float> sorted = input, values(n);
  std::ranges::sort(sorted);
  bench::contest contest("CPU sort f32", n, 0);
  const auto enter = [&](const char* peer, const bench::action& sort_values) {
    contest.enter(
        peer,
        [&, sort_values] {
          values = input;
          sort_values();
        },
        [&](const bench::action& run) {
          run();
          return values == sorted;
        });
  };
  enter("par", [&] { par::sort(par::borrow(values)); });
  enter("std::sort", [&] { std::ranges::sort(values); });
  contest.let_pools_rest();
  contest.run();
}

}  // namespace

void bench::suite() {
  for (const int n : {1 << 16, 1 << 26}) {
    if (is_wanted("CPU sum f32")) sum(n);
  }
  if (is_wanted("CPU sort f32")) sort(1 << 20);
}
