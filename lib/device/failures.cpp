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

enum class failure_state : std::uint8_t {
  unseen,
  /// Thrown to some other thread. The one that launched the work is still owed it.
  seen,
  /// Thrown to the thread that launched it. It stays while it has repeats, to show whose values are known to be bad.
  reported,
  /// The same line failed earlier, and that has been reported. A wait passes over it, or a loop of time steps would
  /// throw once for each. Only a read of its own results still throws it.
  repeat
};
using enum failure_state;

struct failure {
  std::exception_ptr error;
  interval at;
  work_origin origin;
  failure_state state = unseen;

  bool is_owed_to(std::uint32_t thread) const { return state == unseen || (state == seen && origin.thread == thread); }
  bool shares_line_with(const failure& other) const { return origin.file != nullptr && origin == other.origin; }
};

/// Bounds the log for a program that fails again and again.
constexpr std::ptrdiff_t most_failures_of_a_line = 256;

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
constinit std::atomic<std::uint64_t> all_logged{0};

std::vector<failure>& entries() { return immortal<failure_log>().entries; }

void forget_entries() { entries().clear(); }
[[maybe_unused]] const bool log_watches_fork = watch_fork(nullptr, nullptr, forget_entries);

/// The first of the `wanted` failures that `thread` has to hear of.
template <class Wanted>
failure* first_for(std::uint32_t thread, bool reads_results, const Wanted& wanted) {
  const auto owed =
      std::ranges::find_if(entries(), [&](const failure& each) { return wanted(each) && each.is_owed_to(thread); });
  if (owed != entries().end()) return &*owed;
  const auto unknown = std::ranges::find_if(entries(), [&](const failure& each) {
    return reads_results && each.state == repeat && wanted(each) &&
           std::ranges::none_of(entries(), [&](const failure& other) {
             return other.state == reported && other.shares_line_with(each) && wanted(other);
           });
  });
  return unknown != entries().end() ? &*unknown : nullptr;
}

void forget_reported() {
  std::vector<work_origin> repeated;
  for (const failure& each : entries()) {
    if (each.state == repeat) repeated.push_back(each.origin);
  }
  std::erase_if(entries(), [&](const failure& each) {
    return each.state == reported && std::ranges::count(repeated, each.origin) == 0;
  });
  any_logged = !entries().empty();
}

template <class Wanted>
void throw_first(std::uint32_t thread, bool reads_results, const Wanted& wanted) {
  if (!any_logged) return;
  std::unique_lock lock(bookkeeping());
  failure* found = first_for(thread, reads_results, wanted);
  if (found == nullptr) return;
  if (found->origin.file != nullptr) {
    // Later launches of that line may be failing too. They count as its repeats only if they are logged by now.
    queue& failed = *found->at.on;
    lock.unlock();
    failed.wait();
    lock.lock();
    found = first_for(thread, reads_results, wanted);
    if (found == nullptr) return;
  }
  const bool is_launcher = found->origin.thread == thread;
  for (failure& each : entries()) {
    if (!each.shares_line_with(*found) || !each.is_owed_to(thread) || found->state == repeat) continue;
    if (&each != found && (is_launcher || wanted(each))) each.state = is_launcher ? repeat : seen;
  }
  found->state = is_launcher || found->state == repeat ? reported : seen;
  const std::exception_ptr error = found->error;
  forget_reported();
  lock.unlock();
  std::rethrow_exception(error);
}

void collect_failures_of(const lineage& work) {
  for (const interval& each : work.intervals()) each.on->collect_failures();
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

std::uint64_t failure_count() { return all_logged; }

void log_failure(mark at, const work_origin& origin, std::exception_ptr error) noexcept {
  const std::scoped_lock lock(bookkeeping());
  any_logged = true;
  ++all_logged;
  const failure fresh{std::move(error), {at.on, at.sequence, at.sequence}, origin};
  // A ruined device gives the same error to every call, and a callback may pass on that of a loop.
  const auto is_same = [&](const failure& each) {
    return each.origin.thread == origin.thread && each.error == fresh.error;
  };
  if (std::ranges::any_of(entries(), is_same)) return;
  const auto is_of_line = [&](const failure& each) { return each.shares_line_with(fresh) && each.at.on == at.on; };
  if (std::ranges::count_if(entries(), is_of_line) >= most_failures_of_a_line) {
    failure& latest = *std::find_if(entries().rbegin(), entries().rend(), is_of_line);
    if (latest.state == unseen) return static_cast<void>(latest.at.last = std::max(latest.at.last, at.sequence));
    entries().erase(std::ranges::find_if(entries(), is_of_line));
  }
  entries().push_back(fresh);
}

void log_unless_seen(std::exception_ptr error) noexcept {
  {
    const std::scoped_lock lock(bookkeeping());
    auto& thrown = immortal<failure_log>().thrown;
    const auto repeated = std::ranges::find(thrown, error, &repetition::error);
    if (repeated != thrown.end() && --repeated->uncaught > 0) return;
  }
  log_failure({}, {this_thread().id}, std::move(error));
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
  if (work.intervals().empty()) return;
  collect_failures_of(work);
  throw_first(this_thread().id, true,
              [&](const failure& each) { return each.origin.file != nullptr && work.reaches(each.at); });
  work.clear();
}

void throw_failure_behind(mark point) {
  lineage work = point.on->sources();
  work.add(interval::up_to(point));
  collect_failures_of(work);
  throw_first(this_thread().id, false, [&](const failure& each) { return work.reaches(each.at); });
  point.on->forget_sources(point.sequence);
}

void throw_failure_of_thread(std::uint32_t thread) {
  throw_first(thread, false, [&](const failure& each) { return each.origin.thread == thread; });
}

bool has_unseen_failure(const queue& on) {
  if (!any_logged) return false;
  const std::scoped_lock lock(bookkeeping());
  return std::ranges::any_of(entries(), [&](const failure& each) { return each.at.on == &on && each.state == unseen; });
}

bool has_failure_in(const interval& work) {
  if (!any_logged) return false;
  const std::scoped_lock lock(bookkeeping());
  return std::ranges::any_of(entries(), [&](const failure& each) { return each.at.overlaps(work); });
}

bool print_unseen_failures() {
  const std::scoped_lock lock(bookkeeping());
  bool any = false;
  for (failure& each : entries()) {
    if (each.state != unseen) continue;
    for (failure& later : entries()) {
      if (later.shares_line_with(each)) later.state = repeat;
    }
    std::fprintf(stderr, "%s\n  (nothing waited for this work; par::synchronize() would have thrown the error)\n",
                 message_of(each.error).c_str());
    any = true;
  }
  return any;
}

void forget_seen_failures(std::uint32_t ended_thread) noexcept {
  if (!any_logged) return;
  const std::scoped_lock lock(bookkeeping());
  std::erase_if(entries(),
                [&](const failure& each) { return each.state == seen && each.origin.thread == ended_thread; });
}

}  // namespace par::detail
