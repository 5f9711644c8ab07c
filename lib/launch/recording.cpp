#include "launch/recording.hpp"

#include "base/text.hpp"
#include "device/automatic.hpp"
#include "device/thread_state.hpp"
#include "launch/launch.hpp"
#include "launch/stream_plan.hpp"
#include "launch/submit.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>

#include <algorithm>

namespace par {

void graph::replay(index_t times) const {
  if (loops_ && times > 0) loops_->replay(times);
}

index_t graph::replay_some(const detail::stop_flag& flag, index_t most) const {
  return loops_ ? loops_->replay(most, &flag) : 1;
}

namespace detail {

void refuse_flags(index_t count) {
  throw error(text("par: replay_until watches an array of one element, and this one has ", count,
                   "; reduce it in the recording, as par::minimum_into does"));
}

void recording::add(const work& job, queue& wanted, bool pinned) {
  auto loop = std::make_unique<step>();
  loop->frozen.copy(job.what.body->closure, job.what.closure);
  loop->objects = freeze_objects(job.what.body->closure, loop->frozen.get());
  loop->job = job.clone();
  loop->job->what.closure = loop->frozen.get();
  // An earlier loop of the same replay may read the old values.
  loop->job->what.overwritten = nullptr;
  if (pinned) loop->pinned = wanted.hold();
  if (prepare(*loop->job, wanted, loop->closure) != nullptr) steps_.push_back(std::move(loop));
}

std::unordered_set<const control*> recording::arrays() const {
  std::unordered_set<const control*> all;
  for (const auto& loop : steps_) {
    for (const use& each : loop->closure.uses()) all.insert(each.array);
  }
  return all;
}

index_t recording::replay(index_t times, const stop_flag* flag) {
  const index_t surely = flag != nullptr ? 1 : times;
  if (steps_.empty()) return surely;
  refuse_inside_body("a replay");
  queue& current = this_thread().current_queue();
  device_queue* const device = mode.guard == nullptr ? current.with_memory() : nullptr;
  if (const index_t ran = device != nullptr ? replay_together(*device, times, flag) : 0) return ran;
  for (index_t ran = 0; ran < surely; ++ran) {
    bool all_left = mode.guard == nullptr && current.that_chooses() != nullptr;
    queue* last = nullptr;
    for (const auto& loop : steps_) {
      last = submit(*loop->job, loop->pinned ? *loop->pinned : current).on;
      all_left = all_left && last != nullptr && last->with_memory() != nullptr;
    }
    // Once par::automatic() has sent a whole round to the GPU, the other rounds can be one graph.
    if (!all_left || ran + 1 == surely) continue;
    if (const index_t more = replay_together(*last->with_memory(), times - ran - 1, nullptr)) {
      current.that_chooses()->note_sent({last, last->next_sequence() - 1});
      return ran + 1 + more;
    }
  }
  return surely;
}

const std::byte* recording::address_of(const stop_flag& flag) const {
  for (const auto& loop : steps_) {
    for (const use& each : loop->closure.uses()) {
      if (each.writes && each.array == allocation_of(flag.element))
        return each.address - each.offset + flag.element.offset();
    }
  }
  return nullptr;
}

index_t recording::replay_together(device_queue& on, index_t times, const stop_flag* flag) {
  const auto goes_elsewhere = [&](const auto& loop) { return loop->pinned && loop->pinned.get() != &on; };
  if (std::ranges::any_of(steps_, goes_elsewhere)) return 0;
  const std::scoped_lock lock(replaying_);
  if (prepared_for_ != &on.device()) {
    prepared_for_ = nullptr;
    prepared_.clear();
    arrays_.clear();
    cache_.reset();
    for (const auto& loop : steps_) {
      if (prepare(*loop->job, on, loop->closure) != &on) return 0;
      arrays_.add(loop->closure);
      prepared_.push_back({loop->job.get(), &loop->closure});
    }
    arrays_.seal();
    prepared_for_ = &on.device();
  }
  const auto streams = [&](const auto& loop) {
    return plan_streaming(*loop->job, loop->closure, on.device()).has_value();
  };
  // The host has work to do at each launch of these.
  const auto needs_host = [](const auto& loop) {
    return loop->closure.reaches_graph() || loop->job->what.body->has_growth;
  };
  if (std::ranges::any_of(steps_, streams) || std::ranges::any_of(steps_, needs_host)) return 0;
  profile::scope reported(where, on, 0);
  index_t ran = 0;
  arrays_.run_on(on, where, [&] {
    for (const auto& loop : steps_) arrays_.address(loop->closure);
    reported.start();
    if (const std::byte* const address = flag != nullptr ? address_of(*flag) : nullptr) {
      ran = on.repeat_until(prepared_, times, address, flag->bits, cache_);
    }
    if (ran == 0) on.repeat(prepared_, ran = flag != nullptr ? 1 : times, cache_);
    profile::note_shape("replay");
  });
  profile::note_launches(ran * std::ssize(steps_));
  return ran;
}

}  // namespace detail
}  // namespace par
