// A stopwatch for queued work.
#pragma once

#include <memory>

namespace par {
namespace detail {
class stopwatch;
}

/// Times the work that this thread queues after the timer starts, on the device's own clock.
/// Work queued earlier and the loading of kernels are left out.
class timer {
 public:
  timer() { restart(); }

  void restart();
  /// Waits for the work so far. The timer keeps running.
  double seconds() const;
  double milliseconds() const { return 1e3 * seconds(); }

 private:
  std::shared_ptr<detail::stopwatch> watch_;
};

}  // namespace par
