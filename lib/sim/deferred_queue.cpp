#include "sim/deferred_queue.hpp"

#include "base/text.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "launch/overlap.hpp"
#include "launch/work.hpp"
#include "memory/allocation.hpp"
#include "profile/profile.hpp"
#include "sim/context.hpp"
#include "sim/faults.hpp"

#include <par/error.hpp>

#include <chrono>
#include <cstring>
#include <utility>

namespace par::detail::sim {
namespace {

// Like a driver, the queue holds only so much.
constexpr std::size_t most_steps = 64;
constexpr std::size_t most_waiting_bytes = std::size_t{64} << 20;

using clock = std::chrono::steady_clock;

class deferred_stamp final : public stamp {
 public:
  using moment = std::atomic<clock::time_point>;

  deferred_stamp(deferred_queue& on, std::uint64_t step, std::shared_ptr<moment> time)
      : on_(on), step_(step), time_(std::move(time)) {}

  bool is_reached() override { return time_->load() != clock::time_point{}; }

  double seconds_since(stamp& earlier) override {
    const clock::time_point start = static_cast<deferred_stamp&>(earlier).time();
    return std::chrono::duration<double>(time() - start).count();
  }

 private:
  clock::time_point time() {
    on_.run_through(step_);
    return *time_;
  }

  deferred_queue& on_;
  std::uint64_t step_;
  std::shared_ptr<moment> time_;
};

void count_copy() {
  if (should_fail(operation::copy)) throw error("par: a copy failed (a fault injected in the simulator)");
}

}  // namespace

void deferred_queue::run(const work& job, binding& closure) {
  if (should_fail(operation::launch)) {
    throw error(
        text("par: the loop at ", place_text(job.what.where), " did not launch (a fault injected in the simulator)"));
  }
  std::unique_lock lock(machine_.mutex);
  const auto checks = std::make_shared<context>(machine_, closure);
  machine_.managed.note_launch();
  lock.unlock();
  const std::shared_ptr<const work> kept = job.clone();
  const mark at{this, next_sequence()};
  const work_origin origin{this_thread().id, job.what.where.file_name(), job.what.where.line()};
  note_fallible();
  defer([this, checks, kept, at, origin] {
    const value_scope guarded(mode.guard, &simulation);
    try {
      checks->run([&, launch = checks.get()] { kept->simulate(launch->closure(), *launch); });
    } catch (...) {
      log_failure(at, origin, std::current_exception());
    }
    machine_.managed.note_finish();
  });
  profile::note_shape("simulated");
  // What a reference capture points to may be gone later.
  const auto is_address = [](const void*) { return true; };
  const auto* const bound = static_cast<const std::byte*>(checks->closure());
  if (checks->has_object_addresses() || may_hold_pointer(closure, bound, is_address)) drain();
  for (const use& each : closure.uses()) each.array->guard_host(each.writes, job.what.where);
}

std::unique_ptr<stamp> deferred_queue::now() {
  auto time = std::make_shared<deferred_stamp::moment>();
  const std::uint64_t step = defer([time] { *time = clock::now(); });
  return std::make_unique<deferred_stamp>(*this, step, std::move(time));
}

bool deferred_queue::is_idle() {
  drain();
  return true;
}

std::byte* deferred_queue::allocate(std::size_t bytes, region where) {
  return should_fail(operation::allocation) ? nullptr : machine_.allocate(bytes, where);
}

void deferred_queue::free(std::byte* block, std::size_t bytes, region where) {
  defer([this, block, where] { machine_.free(block, where); }, bytes);
}

std::byte* deferred_queue::share(std::byte* start, std::size_t bytes) {
  return !should_fail(operation::allocation) && machine_.share(start, bytes) ? start : nullptr;
}

void deferred_queue::expose(std::byte* block, std::size_t bytes) {
  // There is no native stream to queue on, so host code uses the address at once.
  drain();
  machine_.note_written(block, bytes);
}

void deferred_queue::zero(std::byte* to, std::size_t bytes) {
  count_copy();
  defer([this, to, bytes] {
    std::memset(to, 0, bytes);
    machine_.note_written(to, bytes);
  });
}

void deferred_queue::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  count_copy();
  defer([this, to, from, bytes] { store(to, from, bytes); });
}

void deferred_queue::upload(std::byte* to, const void* from, std::size_t bytes) {
  count_copy();
  if (bytes > most_waiting_bytes) {
    drain();
    return store(to, from, bytes);
  }
  const auto* const first = static_cast<const std::byte*>(from);
  defer([this, to, staged = std::vector(first, first + bytes)] { store(to, staged.data(), staged.size()); }, bytes);
}

void deferred_queue::download(void* to, const std::byte* from, std::size_t bytes) {
  count_copy();
  drain();
  std::memcpy(to, from, bytes);
}

void deferred_queue::store(std::byte* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  machine_.note_written(to, bytes);
}

void deferred_queue::drain() { run_through(UINT64_MAX); }

void deferred_queue::follow(queue& other) {
  auto& leader = static_cast<deferred_queue&>(other);
  const std::scoped_lock lock(machine_.mutex);
  defer([&leader, count = leader.steps_run_ + leader.steps_.size()] { leader.run_through(count); });
}

void deferred_queue::run_through(std::uint64_t count) {
  const std::scoped_lock lock(machine_.mutex);
  while (steps_run_ < count && !steps_.empty()) {
    const std::function<void()> step = std::move(steps_.front());
    steps_.pop_front();
    ++steps_run_;
    machine_.managed.enter_device();
    step();
    machine_.managed.leave_device();
  }
  if (steps_.empty()) waiting_bytes_ = 0;
}

std::uint64_t deferred_queue::defer(std::function<void()> step, std::size_t bytes) {
  const std::scoped_lock lock(machine_.mutex);
  steps_.push_back(std::move(step));
  const std::uint64_t given = steps_run_ + steps_.size();
  waiting_bytes_ += bytes;
  if (steps_.size() > most_steps || waiting_bytes_ > most_waiting_bytes) drain();
  return given;
}

}  // namespace par::detail::sim
