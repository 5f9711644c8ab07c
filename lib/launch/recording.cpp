#include "launch/recording.hpp"

#include "device/thread_state.hpp"
#include "launch/launch.hpp"
#include "launch/recorder.hpp"

#include <par/graph.hpp>

#include <algorithm>

namespace par {

void graph::replay(index_t times) const {
  if (loops_ && times > 0) loops_->replay(times);
}

namespace detail {

void recording::add(const work& job, queue& wanted, bool pinned) {
  auto loop = std::make_unique<step>();
  loop->frozen.copy(job.what.body->closure, job.what.closure);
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

void recording::replay(index_t times) {
  if (steps_.empty()) return;
  refuse_inside_body("a replay");
  queue& current = this_thread().current_queue();
  device_queue* const device = mode.barred == host_bar::none ? current.with_memory() : nullptr;
  if (device != nullptr && replay_together(*device, times)) return;
  for (; times > 0; --times) {
    for (const auto& loop : steps_) submit(*loop->job, loop->pinned ? *loop->pinned : current);
  }
}

bool recording::replay_together(device_queue& on, index_t times) {
  const auto goes_elsewhere = [&](const auto& loop) { return loop->pinned && loop->pinned.get() != &on; };
  if (std::ranges::any_of(steps_, goes_elsewhere)) return false;
  const std::scoped_lock lock(replaying_);
  if (prepared_for_ != &on.device()) {
    prepared_for_ = nullptr;
    prepared_.clear();
    arrays_.clear();
    cache_.reset();
    for (const auto& loop : steps_) {
      if (prepare(*loop->job, on, loop->closure) != &on) return false;
      arrays_.add(loop->closure);
      prepared_.push_back({loop->job.get(), &loop->closure});
    }
    arrays_.seal();
    prepared_for_ = &on.device();
  }
  profile::scope reported(where, on, times * std::ssize(steps_));
  arrays_.run_on(on, where, [&] {
    for (const auto& loop : steps_) arrays_.address(loop->closure);
    reported.start();
    on.repeat(prepared_, times, cache_);
    profile::note_shape("replay");
  });
  return true;
}

}  // namespace detail
}  // namespace par
