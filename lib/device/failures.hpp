// Errors of queued work, kept until a call that depends on that work throws them.
#pragma once

#include "device/queue.hpp"

#include <cstdint>
#include <exception>

namespace par::detail {

/// Keeps the error, unless that thread has an earlier one on that queue that nobody has seen.
void log_failure(mark at, std::uint32_t launching_thread, std::exception_ptr error) noexcept;
/// For errors met where nothing can be thrown. The next synchronize() of this thread gets them.
void log_unless_seen(std::exception_ptr error) noexcept;
/// A ruined device throws one error from every call. Counting them tells whether the user has had it: they have
/// if it was thrown more often than log_unless_seen caught it.
void note_thrown(const std::exception_ptr& repeating_error) noexcept;

/// For work that has ended. Throws its first failure that this thread is owed, and otherwise forgets the work.
void throw_failure_in(lineage& work);
/// The same for the work up to `point`, and the work that it took values from.
void throw_failure_behind(mark point);
/// Throws the first failure of this thread's work that it has not had itself.
void throw_failure_of_thread(std::uint32_t thread);

bool has_unseen_failure(const queue& on);
/// Returns whether there were any.
bool print_unseen_failures();

void forget_seen_failures(std::uint32_t ended_thread) noexcept;

}  // namespace par::detail
