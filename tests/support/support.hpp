// What every test includes. A test runs on each device in turn, unless a tag says otherwise:
//   [cpu] [sim] [gpu]   only on that device
//   [host]              on the CPU and the simulator
//   [device]            where arrays have to move: on the simulator and the GPU
//   [.]                 too long for every run; name it to run it
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
inline auto mentions(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
#else
#include <catch2/catch.hpp>
inline auto mentions(const std::string& part) { return Catch::Contains(part); }
#endif

#include <par/par.hpp>
#include <string>
#include <vector>

/// What `work` throws, at once or at the next wait. Empty if it throws nothing.
template <class Error = par::error, class Work>
std::string failure_of(const Work& work) {
  try {
    work();
    par::synchronize();
  } catch (const Error& failure) {
    return failure.what();
  }
  return {};
}

/// The bytes that move while `work` runs.
template <class Work>
par::transfer_totals transfers_of(const Work& work) {
  const par::transfer_totals before = par::transfers();
  work();
  const par::transfer_totals after = par::transfers();
  return {after.bytes_to_device - before.bytes_to_device, after.bytes_to_host - before.bytes_to_host};
}

inline bool on_simulator() { return par::current_device() == par::simulator(); }

/// What the simulator says of a loop.
template <class Space, class Body>
std::string report_on_loop(const Space& space, const Body& body, std::source_location where = PAR_DETAIL_HERE) {
  return failure_of<par::kernel_error>([&] { par::for_each(space, body, where); });
}

/// Sets the current device's memory limit for as long as it lives.
class memory_limit {
 public:
  explicit memory_limit(std::size_t bytes) { device_.set_memory_limit(bytes); }
  ~memory_limit() { device_.set_memory_limit(before_); }
  memory_limit(const memory_limit&) = delete;
  memory_limit& operator=(const memory_limit&) = delete;

 private:
  par::device device_ = par::current_device();
  std::size_t before_ = device_.memory_limit();
};
