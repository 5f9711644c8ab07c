// Mistakes that cannot work on a GPU, but that need not stop a program on the simulator.
#pragma once

#include <source_location>
#include <string>

namespace par::detail {

/// PAR_SIM_STRICT, as it is now.
bool is_strict();

/// Throws a kernel_error if strict. Otherwise prints the message, unless the loop at `where` has had a warning.
void warn(const std::source_location& where, const std::string& message);

}  // namespace par::detail
