// Checks inside a body.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/device/report.hpp>

namespace par::detail {

PAR_FN PAR_DETAIL_INLINE void fail_assertion(const char* condition, const char* text, const char* file, int line) {
#if PAR_DETAIL_DEVICE_PASS
  report_assertion(condition, text, file, line);
  end_own_thread();
#else
  throw_assertion(condition, text, file, line);
#endif
}

}  // namespace par::detail

/// `PAR_ASSERT(condition, "text")` stops this index, and the host throws a par::kernel_error. The text is optional.
#define PAR_ASSERT(condition, ...) \
  ((condition) ? static_cast<void>(0) : ::par::detail::fail_assertion(#condition, "" __VA_ARGS__, __FILE__, __LINE__))
