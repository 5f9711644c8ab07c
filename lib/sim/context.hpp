// The state of one simulated launch.
#pragma once

#include "core/binding.hpp"

namespace par::detail::sim {

class context {
 public:
  /// Binds the closure, and keeps a copy of it for when the work runs.
  explicit context(binding& closure) { closure_.copy(closure.what().body->closure, closure.bind()); }

  const void* closure() const { return closure_.get(); }

 private:
  closure_buffer closure_;
};

}  // namespace par::detail::sim
