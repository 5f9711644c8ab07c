#include "os/escape.hpp"

#include <array>
#include <atomic>
#include <csetjmp>
#include <cstdlib>
#include <exception>
#include <utility>

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#include <unwind.h>
#define PAR_CAN_ESCAPE
#endif

// Windows' own longjmp unwinds the stack, and would meet the same noexcept.
#if defined(_WIN32) && defined(__GNUC__)
#include "os/windows_api.hpp"
#define PAR_SET_JUMP(place) __builtin_setjmp(reinterpret_cast<void**>(place))
#define PAR_JUMP(place) __builtin_longjmp(reinterpret_cast<void**>(place), 1)
#else
#define PAR_SET_JUMP(place) setjmp(place)
#define PAR_JUMP(place) std::longjmp(place, 1)
#endif

namespace par::detail::os {

struct escape_point {
  std::jmp_buf place;
  std::exception_ptr* escaped;
};

namespace {

constinit thread_local escape_point* nearest = nullptr;
constinit thread_local void* in_flight = nullptr;
constinit thread_local int others_in_flight = 0;
constinit thread_local bool has_escaped = false, needs_handler = false;

struct held_lock {
  void* lock;
  int (*unlock)(void*);
  escape_point* under;
};
constinit thread_local std::array<held_lock, 16> held_locks{};
constinit thread_local std::size_t held_count = 0;

/// Forgets the locks that were taken under that point, and unlocks them if the functions that held them were skipped.
void drop_locks(const escape_point& point) {
  for (; held_count > 0 && held_locks[held_count - 1].under == &point; --held_count) {
    if (*point.escaped) held_locks[held_count - 1].unlock(held_locks[held_count - 1].lock);
  }
}

#ifdef PAR_CAN_ESCAPE
constinit std::atomic<std::terminate_handler> earlier_handler{nullptr};

/// The runtime has begun to catch the exception, unless the compiler called std::terminate by itself.
bool catch_in_flight(std::exception_ptr& caught) {
  // The Itanium ABI puts the unwinder's record just before the object.
  if (std::uncaught_exceptions() > others_in_flight) {
    abi::__cxa_begin_catch(static_cast<_Unwind_Exception*>(in_flight) - 1);
  }
  if (!std::current_exception()) return false;
  try {
    throw;
  } catch (const escaping&) {
    caught = std::current_exception();
  } catch (...) {
    return false;
  }
  abi::__cxa_end_catch();
  return true;
}

void escape_or_terminate() {
  if (nearest != nullptr && in_flight != nullptr && catch_in_flight(*nearest->escaped)) PAR_JUMP(nearest->place);
  if (const std::terminate_handler earlier = earlier_handler) earlier();
  std::abort();
}

/// The handler stays for as long as any thread needs it.
void set_needs_handler(bool needs) {
  static constinit std::atomic_flag is_changing;
  static constinit int threads = 0;
  if (std::exchange(needs_handler, needs) == needs) return;
  while (is_changing.test_and_set(std::memory_order_acquire)) {
  }
  threads += needs ? 1 : -1;
  const bool is_installed = std::get_terminate() == escape_or_terminate;
  if (needs && !is_installed) earlier_handler = std::set_terminate(escape_or_terminate);
  if (threads == 0 && is_installed) std::set_terminate(earlier_handler);
  is_changing.clear(std::memory_order_release);
}
#else
void set_needs_handler(bool /*needs*/) {}
#endif

// Not inlined, so that no variable that the jump needs is in a register.
[[gnu::noinline]] void call_from(escape_point& point, void (*call)(const void*), const void* argument) {
#ifdef _WIN32
  // The jump leaves the system's dispatch halfway, and with it any handlers that the dispatch has put on this list.
  const struct handler_list {
    NT_TIB* thread = reinterpret_cast<NT_TIB*>(NtCurrentTeb());
    _EXCEPTION_REGISTRATION_RECORD* volatile first = thread->ExceptionList;
    ~handler_list() { thread->ExceptionList = first; }
  } kept;
#endif
  if (PAR_SET_JUMP(point.place) == 0) call(argument);
}

}  // namespace

escaping::escaping(void* thrown) noexcept {
  if (nearest == nullptr) return;
  in_flight = thrown_ = thrown;
  others_in_flight = std::uncaught_exceptions();
  set_needs_handler(true);
}

escaping::~escaping() {
  if (in_flight == thrown_) in_flight = nullptr;
}

void call_with_escape(void (*call)(const void*), const void* argument) {
  std::exception_ptr escaped;
  escape_point point;
  point.escaped = &escaped;
  // The exception may end on another thread, so this one forgets it on the way out.
  struct scope {
    escape_point* outer;
    ~scope() {
      drop_locks(*std::exchange(nearest, outer));
      in_flight = nullptr;
      if (needs_handler) set_needs_handler(false);
    }
  } const inside{std::exchange(nearest, &point)};
  call_from(point, call, argument);
  if (!escaped) return;
  has_escaped = true;
  std::rethrow_exception(escaped);
}

void note_lock(void* lock, int (*unlock)(void*)) noexcept {
  if (nearest != nullptr && held_count < held_locks.size()) held_locks[held_count++] = {lock, unlock, nearest};
}

void note_unlock(void* lock) noexcept {
  for (std::size_t k = held_count; k-- > 0;) {
    if (held_locks[k].lock != lock) continue;
    for (--held_count; k < held_count; ++k) held_locks[k] = held_locks[k + 1];
    return;
  }
}

bool take_escape_note() noexcept { return std::exchange(has_escaped, false); }

escape_keeper::escape_keeper() noexcept : own_(std::exchange(nearest, nullptr)) {}
escape_keeper::~escape_keeper() { nearest = own_; }

}  // namespace par::detail::os
