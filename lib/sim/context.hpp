// The state of one simulated launch.
#pragma once

#include <functional>
#include <par/space.hpp>

#include "core/binding.hpp"

namespace par::detail::sim {

class context {
 public:
  /// Binds the closure, and keeps a copy of it for when the work runs.
  explicit context(binding& closure) { closure_.copy(closure.what().body->closure, closure.bind()); }

  const void* closure() const { return closure_.get(); }

  /// Calls `run(position, index)` once for each index of `space`, in no order, with the checks on.
  /// A failure gains the index and `where`.
  void for_each_index(const index_space& space, const std::source_location& where,
                      const std::function<void(index_t, const index_t*)>& run);

 private:
  closure_buffer closure_;
};

}  // namespace par::detail::sim
