// The std::thread side of the examples: a fair loop, and a clock for both sides.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <system_error>
#include <thread>
#include <vector>

inline int thread_count() { return static_cast<int>(std::max(1U, std::thread::hardware_concurrency())); }

/// Starts a thread for `work`, or does it here if the system allows no more.
template <class Work>
void start_or_run(std::vector<std::jthread>& threads, const Work& work) {
  try {
    threads.emplace_back(work);
  } catch (const std::system_error&) {
    work();
  }
}

/// Splits 0 to `n` evenly, and calls `work(thread, begin, end)` on one thread for each core.
template <class Work>
void in_chunks(int n, const Work& work) {
  const int count = thread_count();
  const auto edge = [=](int thread) { return static_cast<int>(std::int64_t{n} * thread / count); };
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    start_or_run(threads, [=, &work] { work(thread, edge(thread), edge(thread + 1)); });
  }
}

/// The fastest of several runs, so that neither side is charged for starting up. `work` must wait for its results.
template <class Work>
double best_milliseconds(const Work& work, int runs = 5) {
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1000);
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}
