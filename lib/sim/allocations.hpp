// Tells whether a simulated body has used operator new, which the linker leads through wrapped_new.cpp.
#pragma once

namespace par::detail::sim {

inline constinit thread_local bool has_allocated = false;

/// For par's own code inside a body.
class own_allocations {
 public:
  own_allocations() = default;
  ~own_allocations() { has_allocated = before_; }
  own_allocations(const own_allocations&) = delete;
  own_allocations& operator=(const own_allocations&) = delete;

 private:
  bool before_ = has_allocated;
};

}  // namespace par::detail::sim
