// The state behind par::timer.
#pragma once

#include "device/backend.hpp"

#include <memory>
#include <utility>
#include <vector>

namespace par::detail {

class stopwatch {
 public:
  explicit stopwatch(queue& on);
  double seconds();

 private:
  friend class untimed_scope;

  queue_lease on_;
  std::unique_ptr<stamp> start_;
  std::vector<std::pair<std::unique_ptr<stamp>, std::unique_ptr<stamp>>> pauses_;
};

/// While one lives, this thread's timers do not count the time that their queues stand idle.
class untimed_scope : immovable {
 public:
  untimed_scope();
  ~untimed_scope();

 private:
  std::vector<std::pair<std::shared_ptr<stopwatch>, std::unique_ptr<stamp>>> paused_;
};

}  // namespace par::detail
