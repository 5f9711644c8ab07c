// The loop that a user of std::thread would write.
#pragma once

#include <cstdint>
#include <par/device.hpp>
#include <thread>
#include <vector>

namespace bench {

/// Starts a thread for each core, gives each an equal part of 0 to `count` as `work(begin, end)`, and joins them.
template <class Work>
void in_threads(std::int64_t count, const Work& work) {
  static const int parts = par::cpu().multiprocessors();
  std::vector<std::jthread> threads;
  threads.reserve(parts);
  for (int part = 0; part < parts; ++part) {
    threads.emplace_back(work, static_cast<int>(count * part / parts), static_cast<int>(count * (part + 1) / parts));
  }
}

}  // namespace bench
