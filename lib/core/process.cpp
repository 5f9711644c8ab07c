#include "core/process.hpp"

#include "core/backend.hpp"
#include "core/failures.hpp"
#include "core/profile.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace par::detail {
namespace {

void finish_queues() {
  for (queue* const each : all_queues()) {
    try {
      each->wait();
    } catch (const kernel_error&) {
      log_unless_seen(std::current_exception());
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): after fork or shutdown, there is nothing to wait for
    }
  }
  profile::collect();
}

void report() {
  finish_queues();
  profile::print();
  if (!print_unseen_failures()) return;
  std::cout.flush();
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

// As the program loads, since a fork could come in the middle of a later start.
[[maybe_unused]] const bool is_watching_fork = (watch_fork(), true);

}  // namespace

std::mutex& bookkeeping() { return immortal<std::mutex>(); }

void watch_fork() noexcept {
  static constinit std::atomic<bool> watching{false};
  if (watching.exchange(true)) return;
  os::on_fork([] { bookkeeping().lock(); }, [] { bookkeeping().unlock(); },
              [] {
                bookkeeping().unlock();
                forget_failures();
              });
}

void watch_exit() {
  // No child may inherit the lock that atexit takes.
  const std::scoped_lock lock(bookkeeping());
  std::atexit(finish_queues);
  os::at_very_end(report);
}

}  // namespace par::detail
