#include "os/escape.hpp"

#include <atomic>
#include <csetjmp>
#include <cstdlib>
#include <exception>
#include <new>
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

void watch_terminate() {
  if (std::get_terminate() == escape_or_terminate) return;
  const std::terminate_handler earlier = std::set_terminate(escape_or_terminate);
  if (earlier != escape_or_terminate) earlier_handler = earlier;
}
#else
void watch_terminate() {}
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
  watch_terminate();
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
      nearest = outer;
      in_flight = nullptr;
    }
  } const inside{std::exchange(nearest, &point)};
  call_from(point, call, argument);
  if (escaped) std::rethrow_exception(escaped);
}

escape_keeper::escape_keeper() noexcept : own_(std::exchange(nearest, nullptr)) {}
escape_keeper::~escape_keeper() { nearest = own_; }

}  // namespace par::detail::os
