// State that belongs to the whole process: its one shared lock, and what happens at fork and at exit.
#pragma once

#include <par/detail/once.hpp>

#include <mutex>

namespace par::detail {

/// Guards the small process-wide lists. Nothing else is locked, and no driver is called, while it is held.
std::mutex& bookkeeping();

/// Makes fork take that lock. Code with a lock that is taken outside it calls this before its own os::on_fork.
void watch_fork() noexcept;

/// From now on, queued work is finished and unseen errors are reported at exit. Call it after starting a
/// driver too: exit handlers run in reverse order, so this one then runs while that driver is alive.
void watch_exit();

/// A default-constructed T that is never destroyed, so that it works in any static destructor.
template <class T>
T& immortal() {
  return once([] { return T(); });
}

}  // namespace par::detail
