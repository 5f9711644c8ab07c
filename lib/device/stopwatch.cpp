#include "device/stopwatch.hpp"

#include "device/failures.hpp"
#include "device/thread_state.hpp"

#include <par/error.hpp>
#include <par/timer.hpp>

#include <algorithm>

namespace par {

void timer::restart() {
  detail::require_host_access("a par::timer");
  detail::thread_state& me = detail::this_thread();
  watch_ = std::make_shared<detail::stopwatch>(me.current_queue());
  std::erase_if(me.timers, [](const auto& each) { return each.expired(); });
  me.timers.push_back(watch_);
}

double timer::seconds() const {
  detail::require_host_access("a par::timer");
  return watch_->seconds();
}

namespace detail {

stopwatch::stopwatch(queue& on) : on_(on.hold()), start_(on.now()) {}

double stopwatch::seconds() {
  // The work may have gone to other streams of the same device.
  std::vector<mark> tails{{on_.get(), on_->next_sequence() - 1}};
  for (queue* const other : this_thread().used_queues()) {
    if (&other->device() == &on_->device())
      on_->order_after(tails.emplace_back(mark{other, other->next_sequence() - 1}));
  }
  const auto end = on_->now();
  double total = end->seconds_since(*start_);
  for (const auto& [from, to] : pauses_) total -= to->seconds_since(*from);
  std::ranges::for_each(tails, throw_failure_behind);
  return std::max(total, 0.0);
}

untimed_scope::untimed_scope() {
  for (const auto& each : this_thread().timers) {
    if (const auto watch = each.lock()) paused_.emplace_back(watch, watch->on_->now());
  }
}

untimed_scope::~untimed_scope() {
  try {
    for (auto& [watch, from] : paused_) watch->pauses_.emplace_back(std::move(from), watch->on_->now());
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): the timer's own next call meets the same error
  }
}

}  // namespace detail
}  // namespace par
