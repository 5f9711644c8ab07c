// The words of a failure inside a body, the same on every device.
#pragma once

#include "os/escape.hpp"

#include <par/config.hpp>
#include <par/detail/base/thread_place.hpp>
#include <par/error.hpp>
#include <par/space.hpp>

#include <exception>
#include <functional>
#include <source_location>
#include <span>
#include <string>

namespace par::detail {

inline constexpr const char* atomic_in_stencil_text =
    "par: a stencil's body uses an atomic, but it may run more than once for an element. Have it only return the new "
    "value, and count afterwards with par::count_if or par::sum";

/// Thrown inside a body on the host. The loop that catches it adds the index and its own line.
class body_fault final : public kernel_error, public os::escaping {
 public:
  explicit body_fault(const std::string& message) : kernel_error(message), escaping(this) {}
};

/// Throws a body_fault inside a body, and an error elsewhere.
[[noreturn]] void fail(const std::string& message);

std::string assertion_text(const char* condition, const char* text, const char* file, int line);

inline constexpr const char* shared_memory_noun = "shared memory";
/// `array "a"`, or `an array` if the name is empty.
std::string array_noun(const std::string& name);
std::string bounds_text(const std::string& noun, std::span<const index_t> extents, int axis, index_t index);

/// "\n  at index 7 of the loop at main.cpp:12". Without an index: "\n  in the loop at main.cpp:12".
std::string loop_position_text(std::span<const index_t> index, const std::string& place);

/// The same for one of the positions from `first` to `last`.
std::string positions_text(const index_space& space, index_t first, index_t last, const std::source_location& where);

/// "7" among one axis of threads or blocks, "(7, 2)" among more. x comes first.
std::string coordinates_text(xyz<int> at, xyz<int> among);
/// "\n  in thread 7 of block 2 of the kernel at main.cpp:12"
std::string kernel_position_text(const thread_place& at, const std::string& place);

/// Inside a catch: what the host gets. A body_fault gains `position`; a body's own exception is left alone.
std::exception_ptr located_failure(const std::string& position);

/// Calls `run(failed)` for the positions from `begin` up to `end` of a loop on the CPU. If the body throws, `run` sets
/// `failed`, which `position_of` turns into a position of the space.
template <class Run, class Position = std::identity>
void run_located(const index_space& space, index_t begin, index_t end, const std::source_location& where,
                 const Run& run, const Position& position_of = {}) {
  // A failure under noexcept leaves it negative.
  index_t failed = -1;
  try {
    os::call_with_escape([&] { run(failed); });
  } catch (const body_fault&) {
    if (failed >= 0) end = (begin = position_of(failed)) + 1;
    std::rethrow_exception(located_failure(positions_text(space, begin, end - 1, where)));
  }
}

}  // namespace par::detail
