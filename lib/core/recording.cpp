#include "core/recording.hpp"

#include "core/launch.hpp"
#include "core/recorder.hpp"
#include "core/thread_state.hpp"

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
  prepare(*loop->job, queue_for(job.what, wanted), loop->closure);
  steps_.push_back(std::move(loop));
}

std::unordered_set<const control*> recording::arrays() const {
  std::unordered_set<const control*> all;
  for (const auto& loop : steps_) {
    for (const use& each : loop->closure.uses()) all.insert(each.array);
  }
  return all;
}

queue& recording::queue_of(const step& loop, queue& current) const {
  return queue_for(loop.job->what, loop.pinned ? *loop.pinned : current);
}

void recording::replay(index_t times) {
  if (steps_.empty()) return;
  thread_state& me = this_thread();
  queue& current = me.current_queue();
  const auto stays = [&](const auto& loop) { return &queue_of(*loop, current) == &current; };
  if (mode.barred == host_bar::none && current.with_memory() != nullptr && std::ranges::all_of(steps_, stays)) {
    return replay_together(*current.with_memory(), times);
  }
  refuse_inside_body("a replay");
  for (; times > 0; --times) {
    for (const auto& loop : steps_) {
      if (me.recording != nullptr) {
        me.recording->add(*loop->job, loop->pinned ? *loop->pinned : current);
      } else {
        submit_to(queue_of(*loop, current), *loop->job);
      }
    }
  }
}

void recording::replay_together(device_queue& on, index_t times) {
  const std::scoped_lock lock(replaying_);
  if (prepared_for_ != &on.device()) {
    prepared_for_ = nullptr;
    prepared_.clear();
    arrays_.clear();
    cache_.reset();
    for (const auto& loop : steps_) {
      prepare(*loop->job, on, loop->closure);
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
}

}  // namespace detail
}  // namespace par
