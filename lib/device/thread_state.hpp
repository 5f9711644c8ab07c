// What the library keeps for each host thread.
#pragma once

#include "device/backend.hpp"

#include <par/detail/base/mode.hpp>

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace par::detail {

class stopwatch;
struct launch_frame;

class thread_state {
 public:
  thread_state();
  ~thread_state();

  backend& current_backend() const;
  queue& current_queue();
  /// Where this thread's work on `device` goes when no stream is in use.
  queue& own_queue(backend& device);

  /// Remembers that synchronize() has to wait for `on`.
  void note_use(queue& on);
  const std::unordered_set<queue*>& used_queues() const { return used_queues_; }
  void wait_for_own_work();

  const std::uint32_t id;
  /// Set by par::use.
  queue* chosen = nullptr;
  std::vector<std::weak_ptr<stopwatch>> timers;
  /// Kept between launches, so that a launch allocates nothing.
  std::vector<std::shared_ptr<launch_frame>> spare_frames;

 private:
  std::vector<queue_lease> own_queues_;
  std::unordered_set<queue*> used_queues_;
  const queue* last_used_ = nullptr;
};

/// Works at any time, in static and thread-local destructors too.
thread_state& this_thread();

inline constexpr std::string_view move_it_out = "Do it before or after the loop";
inline constexpr std::string_view hold_it_by_value =
    "A body reaches an array only through a handle that it holds by value: capture with [=] or [*this], or pass the "
    "array as an argument or its object as std::ref(object), and not by reference or as a global";

/// Throws inside a simulated body, for what a GPU's threads cannot do.
void refuse_inside_body(std::string_view what, std::string_view cure = move_it_out);
/// Throws inside par::record too, where the host cannot wait for values.
void require_host_access(std::string_view what, std::string_view cure = move_it_out);

}  // namespace par::detail
