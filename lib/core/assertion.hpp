// The words of a failure inside a body, the same on every device.
#pragma once

#include <par/config.hpp>
#include <par/detail/thread_place.hpp>
#include <par/error.hpp>
#include <par/space.hpp>

#include <exception>
#include <source_location>
#include <span>
#include <string>

namespace par::detail {

/// Thrown inside a body on the host. The loop that catches it adds the index and its own line.
class body_fault : public kernel_error {
 public:
  using kernel_error::kernel_error;
};

std::string assertion_text(const char* condition, const char* text, const char* file, int line);

inline constexpr const char* shared_memory_noun = "shared memory";
/// `array "a"`, or `an array` if the name is empty.
std::string array_noun(const std::string& name);
std::string bounds_text(const std::string& noun, std::span<const index_t> extents, int axis, index_t index);

/// "\n  at index 7 of the loop at main.cpp:12"
std::string loop_position_text(std::span<const index_t> index, const std::string& place);

/// "7" among one axis of threads or blocks, "(7, 2)" among more. x comes first.
std::string coordinates_text(xyz<int> at, xyz<int> among);
/// "\n  in thread 7 of block 2 of the kernel at main.cpp:12"
std::string kernel_position_text(const thread_place& at, const std::string& place);

/// Inside a catch: what the host gets. A body_fault gains `position`; a body's own exception is left alone.
std::exception_ptr located_failure(const std::string& position);
/// The same for the body at `position` of a loop's space.
std::exception_ptr located_failure(const index_space& space, index_t position, const std::source_location& where);

}  // namespace par::detail
