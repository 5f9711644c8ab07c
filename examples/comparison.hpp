// What the ports print: both times, and whether the two versions agree.
#pragma once

#include <exception>
#include <iomanip>
#include <iostream>
#include <par/device.hpp>

#include "threads.hpp"

/// Times both versions, which must wait for their results.
template <class WithThreads, class WithPar>
void time_both(const WithThreads& with_threads, const WithPar& with_par) {
  const double threaded = best_milliseconds(with_threads, 3), ported = best_milliseconds(with_par, 3);
  std::cout << std::fixed << std::setprecision(2) << "  std::thread  " << threaded << " ms on " << thread_count()
            << " threads\n  par          " << ported << " ms on " << par::current_device().name() << '\n'
            << std::defaultfloat << std::setprecision(7);
}

/// The program's exit status. `compare` says whether the versions agree.
template <class Compare>
int verdict_of(const Compare& compare) try {
  const bool agree = compare();
  std::cout << (agree ? "The results agree.\n" : "The results DIFFER.\n");
  return agree ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
