// NVTX ranges, for Nsight and its like. They are compiled in where the CUDA toolkit's header was found.
#pragma once

#include <string>

namespace par::detail::profile {

/// Whether a tool is listening.
bool is_traced();
void begin_trace_range(const std::string& name);
void end_trace_range();

}  // namespace par::detail::profile
