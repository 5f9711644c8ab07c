// A generator for each thread and a total under a mutex become par::rng and par::count_if.
//   monte_carlo_pi [darts]
#include <cstdint>
#include <iostream>
#include <mutex>
#include <par/par.hpp>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr std::uint64_t seed = 2024;

/// In whole numbers, so that no device rounds it differently.
PAR_FN bool lands_inside(par::rng& random) {
  const std::uint64_t x = random() >> 1, y = random() >> 1;
  return x * x + y * y < std::uint64_t{1} << 62;
}

std::int64_t hits_with_threads(int darts) {
  std::mutex mutex;
  std::int64_t total = 0;
  in_chunks(darts, [&](int /*thread*/, int begin, int end) {
    par::rng random(seed);
    random.skip(2 * static_cast<std::uint64_t>(begin));
    std::int64_t hits = 0;
    for (int dart = begin; dart < end; ++dart) hits += lands_inside(random) ? 1 : 0;
    const std::scoped_lock lock(mutex);
    total += hits;
  });
  return total;
}

std::int64_t hits_with_par(int darts) {
  return par::count_if(darts, [] __device__(par::index_t dart) {
    // Skipping throws the same darts as the threads do. par::rng(seed, dart) would give others as good.
    par::rng random(seed);
    random.skip(2 * dart);
    return lands_inside(random);
  });
}

int main(int argc, char** argv) {
  const int darts = number_argument(argc, argv, 1, "the number of darts", 100'000'000);
  return verdict_of([&] {
    std::int64_t threaded = 0, ported = 0;
    std::cout << darts << " darts\n";
    time_both([&] { threaded = hits_with_threads(darts); }, [&] { ported = hits_with_par(darts); });
    std::cout << "pi is about " << 4.0 * static_cast<double>(ported) / darts << '\n';
    return threaded == ported;
  });
}
