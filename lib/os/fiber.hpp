// A function with a stack of its own, which can stop halfway and go on later.
#pragma once

#include <cstddef>
#include <memory>

#include <par/config.hpp>

namespace par::detail::os {

/// A GPU gives a thread 512 KiB at most. The rest is for the checks, and for printing.
inline constexpr std::size_t stack_bytes = std::size_t{640} << 10;

class fiber : immovable {
 public:
  /// Stands for whatever stack it is first switched from, so that others can come back there.
  fiber();
  /// `entry` starts at the first switch to it, and never returns. Throws std::bad_alloc if there is no room for a
  /// stack.
  fiber(void (*entry)(void*), void* argument);
  /// It must have stopped where nothing on its stack needs destroying.
  ~fiber();

  /// For the running fiber. Returns when any other switches back to it.
  void switch_to(fiber& next);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace par::detail::os
