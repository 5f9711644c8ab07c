// Exceptions that get past a noexcept function, where C++ would end the process.
//
// A terminate handler jumps out, and is installed only while such an exception is in flight. The jump skips
// destructors, so the linker's wraps note which mutexes the body holds.
#pragma once

#include <par/config.hpp>

namespace par::detail::os {

/// A base for such exceptions. Compilers emit no code to unwind a noexcept function, so the functions from that one
/// outwards end as a GPU's thread does, without their destructors. A terminate handler makes the jump. It is installed
/// only while such an exception is in flight.
class escaping {
 public:
  /// For the constructor of the whole exception, which must be the thrown object itself.
  explicit escaping(void* thrown) noexcept;
  escaping(const escaping& /*copied*/) noexcept {}
  escaping& operator=(const escaping&) = delete;
  ~escaping();

 private:
  void* thrown_ = nullptr;
};

/// Calls `call(argument)`. An escaping exception that meets noexcept inside it is thrown again from here.
void call_with_escape(void (*call)(const void*), const void* argument);

template <class Call>
void call_with_escape(const Call& call) {
  call_with_escape([](const void* erased) { (*static_cast<const Call*>(erased))(); }, &call);
}

/// For wrapped_locks.cpp. An escape unlocks what the functions that it skips had locked.
void note_lock(void* lock, int (*unlock)(void*)) noexcept;
void note_unlock(void* lock) noexcept;
/// Whether this thread has escaped since it last asked. It may then still hold a lock that par knows nothing of.
bool take_escape_note() noexcept;

struct escape_point;

/// Keeps the running fiber's escape point, while others run on its thread.
class escape_keeper : immovable {
 public:
  escape_keeper() noexcept;
  ~escape_keeper();

 private:
  escape_point* own_;
};

}  // namespace par::detail::os
