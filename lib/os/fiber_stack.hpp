// The stack of a fiber, and which way of switching to it this build uses.
#pragma once

#include <cstddef>

#include <par/config.hpp>

#if defined(__has_feature)
#define PAR_HAS_FEATURE(name) __has_feature(name)
#else
#define PAR_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || PAR_HAS_FEATURE(address_sanitizer)
#define PAR_ADDRESS_SANITIZER
#elif defined(__SANITIZE_THREAD__) || PAR_HAS_FEATURE(thread_sanitizer)
#define PAR_THREAD_SANITIZER
#elif defined(PAR_HAS_BOOST_CONTEXT) && !defined(_WIN32)
// Boost switches without a system call, but also without telling a sanitizer.
#define PAR_BOOST_FIBERS
#endif

namespace par::detail::os {

/// It takes memory only where it is used.
class fiber_stack : immovable {
 public:
  fiber_stack();
  ~fiber_stack();

  std::byte* bottom() const { return bottom_; }
  std::size_t bytes() const { return bytes_; }

 private:
  std::byte* bottom_;
  std::size_t bytes_;
};

}  // namespace par::detail::os
