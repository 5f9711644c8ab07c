#include "device/callbacks.hpp"

#include "base/process.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "os/os.hpp"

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

struct callback_line {
  std::list<callback> waiting;
  std::thread worker;
};

/// Under bookkeeping(). A queue has a line until its last callback has ended.
struct callback_lines {
  std::unordered_map<const queue*, callback_line> of;
  std::condition_variable shortened;
  /// The last worker to empty its line. Each worker joins its predecessor, so joining this one waits for them all.
  std::thread retired;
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
  std::thread retired_before;
  for (bool is_last = false; !is_last;) {
    queue_lease held;
    std::unique_lock lock(bookkeeping());
    callback_line& line = lines.of.at(on);
    callback& next = line.waiting.front();
    lock.unlock();
    run_callback(next);
    lock.lock();
    // Giving it back takes the lock.
    held = std::move(next.held);
    line.waiting.pop_front();
    is_last = line.waiting.empty();
    if (is_last) {
      retired_before = std::exchange(lines.retired, std::move(line.worker));
      lines.of.erase(on);
    }
    lines.shortened.notify_all();
  }
  if (retired_before.joinable()) retired_before.join();
}

template <class Wanted>
void wait_for_callbacks(const Wanted& is_wanted) {
  callback_lines* const lines = waiting_callbacks;
  if (lines == nullptr || is_in_callback) return;
  std::unique_lock lock(bookkeeping());
  lines->shortened.wait(lock, [&] {
    return std::ranges::none_of(lines->of,
                                [&](const auto& line) { return std::ranges::any_of(line.second.waiting, is_wanted); });
  });
}

}  // namespace

void call_after(queue& on, std::function<void()> function) {
  std::list<callback> added;
  added.push_back({std::move(function), on.now(), on.hold(), on.advance(), this_thread().id});
  // Exit handlers destroy statics that a callback may use. On Windows they also hold the lock for making a static.
  os::before_exit_handlers(finish_callbacks);
  const std::scoped_lock lock(bookkeeping());
  if (waiting_callbacks == nullptr) waiting_callbacks = new callback_lines;
  callback_lines& lines = *waiting_callbacks;
  if (!lines.of.contains(&on)) lines.of[&on].worker = std::thread(work_through, std::ref(lines), &on);
  std::list<callback>& waiting = lines.of.at(&on).waiting;
  waiting.splice(waiting.end(), added);
}

void wait_for_callbacks_on(const queue& on) {
  wait_for_callbacks([&](const callback& each) { return each.at.on == &on; });
}

void wait_for_callbacks_of(std::uint32_t thread) {
  wait_for_callbacks([&](const callback& each) { return each.thread == thread; });
}

void finish_callbacks() {
  callback_lines* const lines = waiting_callbacks;
  if (lines == nullptr || is_in_callback) return;
  wait_for_callbacks([](const callback& /*each*/) { return true; });
  // Under MinGW, a thread that ends while exit deletes the keys of thread-local variables can deadlock with it.
  std::unique_lock lock(bookkeeping());
  std::thread last = std::move(lines->retired);
  lock.unlock();
  if (last.joinable()) last.join();
}

}  // namespace par::detail
