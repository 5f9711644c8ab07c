#include "device/failures.hpp"

#include "base/process.hpp"
#include "device/thread_state.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <string>
#include <vector>

namespace par::detail {
namespace {

struct failure {
  std::exception_ptr error;
  mark at;
  std::uint32_t thread;
  /// Thrown to some other thread. The one that launched the work is still owed it.
  bool seen = false;
};

struct repetition {
  std::exception_ptr error;
  long uncaught;
};

struct failure_log {
  std::vector<failure> entries;
  std::vector<repetition> thrown;
};

/// Spares the common case the lock.
constinit std::atomic<bool> any_logged{false};

std::vector<failure>& entries() { return immortal<failure_log>().entries; }

void forget_entries() { entries().clear(); }
[[maybe_unused]] const bool log_watches_fork = watch_fork(nullptr, nullptr, forget_entries);

template <class Wanted>
void throw_first(std::uint32_t this_thread, const Wanted& wanted) {
  if (!any_logged) return;
  std::unique_lock lock(bookkeeping());
  const auto found = std::ranges::find_if(entries(), wanted);
  if (found == entries().end()) return;
  const std::exception_ptr error = found->error;
  found->seen = true;
  if (found->thread == this_thread) entries().erase(found);
  any_logged = !entries().empty();
  lock.unlock();
  std::rethrow_exception(error);
}

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    return known.what();
  } catch (...) {
    return "a body threw something that is not a std::exception";
  }
}

}  // namespace

void log_failure(mark at, std::uint32_t launching_thread, std::exception_ptr error) noexcept {
  const std::scoped_lock lock(bookkeeping());
  const auto hides_it = [&](const failure& earlier) {
    return earlier.at.on == at.on && earlier.thread == launching_thread && (!earlier.seen || earlier.error == error);
  };
  if (std::ranges::none_of(entries(), hides_it)) entries().push_back({std::move(error), at, launching_thread});
  any_logged = true;
}

void log_unless_seen(std::exception_ptr error) noexcept {
  {
    const std::scoped_lock lock(bookkeeping());
    auto& thrown = immortal<failure_log>().thrown;
    const auto repeated = std::ranges::find(thrown, error, &repetition::error);
    if (repeated != thrown.end() && --repeated->uncaught > 0) return;
  }
  log_failure({}, this_thread().id, std::move(error));
}

void note_thrown(const std::exception_ptr& repeating_error) noexcept {
  const std::scoped_lock lock(bookkeeping());
  auto& thrown = immortal<failure_log>().thrown;
  auto repeated = std::ranges::find(thrown, repeating_error, &repetition::error);
  if (repeated == thrown.end()) repeated = thrown.insert(repeated, {repeating_error, 0});
  ++repeated->uncaught;
  std::erase_if(entries(), [&](const failure& each) { return each.error == repeating_error; });
}

void throw_failure_in(lineage& work) {
  for (const mark point : work.points()) point.on->collect_failures();
  const std::uint32_t me = this_thread().id;
  throw_first(me, [&](const failure& each) { return (!each.seen || each.thread == me) && work.reaches(each.at); });
  work.clear();
}

void throw_failure_behind(mark point) {
  lineage work = point.on->sources();
  work.add(point);
  throw_failure_in(work);
  point.on->forget_sources(point.sequence);
}

void throw_failure_of_thread(std::uint32_t thread) {
  throw_first(thread, [&](const failure& each) { return each.thread == thread; });
}

bool has_unseen_failure(const queue& on) {
  if (!any_logged) return false;
  const std::scoped_lock lock(bookkeeping());
  return std::ranges::any_of(entries(), [&](const failure& each) { return each.at.on == &on && !each.seen; });
}

bool print_unseen_failures() {
  const std::scoped_lock lock(bookkeeping());
  bool any = false;
  for (const failure& each : entries()) {
    if (each.seen) continue;
    std::fprintf(stderr, "%s\n  (nothing waited for this work; par::synchronize() would have thrown the error)\n",
                 message_of(each.error).c_str());
    any = true;
  }
  return any;
}

void forget_seen_failures(std::uint32_t ended_thread) noexcept {
  if (!any_logged) return;
  const std::scoped_lock lock(bookkeeping());
  std::erase_if(entries(), [&](const failure& each) { return each.seen && each.thread == ended_thread; });
}

}  // namespace par::detail
