// The words of a failed PAR_ASSERT, the same on every device.
#pragma once

#include <par/config.hpp>
#include <par/error.hpp>

#include <exception>
#include <span>
#include <string>

namespace par::detail {

/// Thrown inside a body on the host. The loop that catches it adds the index and its own line.
class body_fault : public kernel_error {
 public:
  using kernel_error::kernel_error;
};

std::string assertion_text(const char* condition, const char* text, const char* file, int line);

/// "\n  at index 7 of the loop at main.cpp:12"
std::string loop_position_text(std::span<const index_t> index, const std::string& place);

/// Inside a catch: what the host gets. A body_fault gains `position`; a body's own exception is left alone.
std::exception_ptr located_failure(const std::string& position);

}  // namespace par::detail
