// A thread's rounding and flushing to zero, for another thread to take over.
#pragma once

#include <cfenv>

#if defined(__MINGW32__) && defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace par::detail::os {

class float_mode {
 public:
  static float_mode of_this_thread() noexcept {
    float_mode mode;
    std::fegetenv(&mode.environment_);
#if defined(__MINGW32__) && defined(__x86_64__)
    mode.sse_ = _mm_getcsr();
#endif
    return mode;
  }

  void adopt() const noexcept {
    std::fesetenv(&environment_);
#if defined(__MINGW32__) && defined(__x86_64__)
    _mm_setcsr(sse_);
#endif
  }

 private:
  std::fenv_t environment_{};
#if defined(__MINGW32__) && defined(__x86_64__)
  /// MinGW's fesetenv resets this register, which governs every float and double.
  unsigned sse_ = 0;
#endif
};

}  // namespace par::detail::os
