// Tells whether a simulated body has used operator new, which the linker leads through sim/wrapped_new.cpp.
#pragma once

#include <par/config.hpp>

namespace par::detail {

inline constinit thread_local bool has_allocated = false;

/// For par's own code inside a body.
class own_allocations : immovable {
 public:
  ~own_allocations() { has_allocated = before_; }

 private:
  bool before_ = has_allocated;
};

}  // namespace par::detail
