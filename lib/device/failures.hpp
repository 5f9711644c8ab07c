// Errors of queued work, kept until a call that depends on that work throws them.
#pragma once

#include "device/queue.hpp"

#include <cstdint>
#include <exception>

namespace par::detail {

/// Who queued some work, and from which line. A callback has no file, since no values come from it.
struct work_origin {
  std::uint32_t thread;
  const char* file = nullptr;
  std::uint32_t line = 0;

  friend bool operator==(const work_origin&, const work_origin&) = default;
};

void log_failure(mark at, const work_origin& origin, std::exception_ptr error) noexcept;

/// For errors met where nothing can be thrown. The next synchronize() of this thread gets them.
void log_unless_seen(std::exception_ptr error) noexcept;
/// A ruined device throws one error from every call. Counting them tells whether the user has had it: they have
/// if it was thrown more often than log_unless_seen caught it.
void note_thrown(const std::exception_ptr& repeating_error) noexcept;

/// For a call that reads the results of work that has ended. Throws the first failure that they come from, unless this
/// thread has had it, and otherwise forgets the work.
void throw_failure_in(lineage& work);

/// For a call that has waited for a queue up to `point`. Covers the work that the queue took values from too.
void throw_failure_behind(mark point);

/// Throws the first failure of this thread's work that it has not had itself.
void throw_failure_of_thread(std::uint32_t thread);

/// How many have been logged so far.
std::uint64_t failure_count();
bool has_unseen_failure(const queue& on);
bool has_failure_in(const interval& work);
/// Returns whether there were any.
bool print_unseen_failures();

void forget_seen_failures(std::uint32_t ended_thread) noexcept;

}  // namespace par::detail
