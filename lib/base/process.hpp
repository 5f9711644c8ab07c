// State that belongs to the whole process: its one shared lock, and what happens to it at a fork.
#pragma once

#include <par/detail/base/once.hpp>

#include <mutex>

namespace par::detail {

/// Guards the small process-wide lists. Nothing else is locked, and no driver is called, while it is held.
std::mutex& bookkeeping();

/// As os::on_fork, with all three called outside that lock. Call it as the program loads, since a fork could come in
/// the middle of a later start.
bool watch_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

/// A default-constructed T that is never destroyed, so that it works in any static destructor.
template <class T>
T& immortal() {
  return once([] { return T(); });
}

}  // namespace par::detail
