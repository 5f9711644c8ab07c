// Counts for each thread, merged under a mutex, become one call.
//   histogram [values]
#include <algorithm>
#include <iostream>
#include <mutex>
#include <par/algorithms.hpp>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr int bins = 16;
constexpr double low = -4, high = 4;
using counts = std::vector<par::index_t>;

counts count_with_threads(const std::vector<float>& values) {
  std::mutex mutex;
  counts total(bins);
  in_chunks(static_cast<int>(values.size()), [&](int /*thread*/, int begin, int end) {
    counts own(bins);
    for (int i = begin; i < end; ++i) {
      const double value = values[i];
      if (value >= low && value <= high)
        ++own[std::min(static_cast<int>((value - low) * bins / (high - low)), bins - 1)];
    }
    const std::scoped_lock lock(mutex);
    for (int bin = 0; bin < bins; ++bin) total[bin] += own[bin];
  });
  return total;
}

counts count_with_par(const par::array<float>& values) { return par::histogram(values, bins, low, high).to_vector(); }

par::array<float> bell_curve(int n) {
  const auto values = par::empty<float>(n);
  par::for_each(n, [=] __device__(int i) { values[i] = par::rng(1, i).normal<float>(); });
  return values;
}

int main(int argc, char** argv) {
  const int n = number_argument(argc, argv, 1, "the number of values", 50'000'000);
  return verdict_of([&] {
    const par::array<float> values = bell_curve(n);
    const std::vector<float> on_host = values.to_vector();
    counts threaded, ported;
    std::cout << n << " values, already where each version runs\n";
    time_both([&] { threaded = count_with_threads(on_host); }, [&] { ported = count_with_par(values); });
    for (const par::index_t count : ported) std::cout << "  |" << std::string(count * 250 / n, '#') << '\n';
    return threaded == ported;
  });
}
