#include "profile/trace.hpp"

#include <cstdlib>

#ifdef PAR_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace par::detail::profile {

#ifdef PAR_HAS_NVTX
bool is_traced() { return std::getenv("NVTX_INJECTION64_PATH") != nullptr; }
void begin_trace_range(const std::string& name) { nvtxRangePushA(name.c_str()); }
void end_trace_range() { nvtxRangePop(); }
#else
bool is_traced() { return false; }
void begin_trace_range(const std::string& /*name*/) {}
void end_trace_range() {}
#endif

}  // namespace par::detail::profile
