#include "device/callbacks.hpp"

#include "base/process.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <thread>
#include <unordered_map>
#include <utility>

namespace par::detail {
namespace {

struct callback {
  std::function<void()> function;
  std::unique_ptr<stamp> due;
  /// Nobody else gets the queue, and with it a wait for this.
  queue_lease held;
  mark at;
  std::uint32_t thread;
};

/// Under bookkeeping(). A queue has a line, and a thread that works through it, until its last callback has ended.
struct callback_lines {
  std::unordered_map<const queue*, std::list<callback>> of;
  std::condition_variable shortened;
};

/// Null before the first callback, and in a forked child, which has none of the threads.
constinit std::atomic<callback_lines*> waiting_callbacks{nullptr};
[[maybe_unused]] const bool callbacks_watch_fork = watch_fork(nullptr, nullptr, [] { waiting_callbacks = nullptr; });

constinit thread_local bool is_in_callback = false;

void run_callback(callback& next) noexcept {
  try {
    // Its captures go before anyone learns that it has ended.
    const std::function<void()> function = std::exchange(next.function, nullptr);
    std::exchange(next.due, nullptr)->wait();
    function();
    this_thread().wait_for_own_work();
    throw_failure_of_thread(this_thread().id);
  } catch (...) {
    log_failure(next.at, {next.thread}, std::current_exception());
  }
}

void work_through(callback_lines& lines, const queue* on) {
  is_in_callback = true;
  for (bool is_last = false; !is_last;) {
    queue_lease held;
    std::unique_lock lock(bookkeeping());
    std::list<callback>& line = lines.of.at(on);
    callback& next = line.front();
    lock.unlock();
    run_callback(next);
    lock.lock();
    // Giving it back takes the lock.
    held = std::move(next.held);
    line.pop_front();
    is_last = line.empty();
    if (is_last) lines.of.erase(on);
    lines.shortened.notify_all();
  }
}

template <class Wanted>
void wait_for_callbacks(const Wanted& is_wanted) {
  callback_lines* const lines = waiting_callbacks;
  if (lines == nullptr || is_in_callback) return;
  std::unique_lock lock(bookkeeping());
  lines->shortened.wait(lock, [&] {
    return std::ranges::none_of(lines->of,
                                [&](const auto& line) { return std::ranges::any_of(line.second, is_wanted); });
  });
}

}  // namespace

void call_after(queue& on, std::function<void()> function) {
  std::list<callback> added;
  added.push_back({std::move(function), on.now(), on.hold(), on.advance(), this_thread().id});
  const std::scoped_lock lock(bookkeeping());
  if (waiting_callbacks == nullptr) waiting_callbacks = new callback_lines;
  callback_lines& lines = *waiting_callbacks;
  if (!lines.of.contains(&on)) std::thread(work_through, std::ref(lines), &on).detach();
  std::list<callback>& line = lines.of[&on];
  line.splice(line.end(), added);
}

void wait_for_callbacks_on(const queue& on) {
  wait_for_callbacks([&](const callback& each) { return each.at.on == &on; });
}

void wait_for_callbacks_of(std::uint32_t thread) {
  wait_for_callbacks([&](const callback& each) { return each.thread == thread; });
}

void wait_for_all_callbacks() {
  wait_for_callbacks([](const callback& /*each*/) { return true; });
}

}  // namespace par::detail
