// The state of one simulated launch.
#pragma once

#include "core/binding.hpp"
#include "sim/checker.hpp"

#include <par/space.hpp>

#include <cstdint>
#include <functional>

namespace par::detail::sim {

class machine;

class context {
 public:
  /// Binds the closure to watched memory, and keeps a copy of it for when the work runs.
  context(machine& on, binding& closure);

  const void* closure() const { return closure_.get(); }

  /// Calls `run(position, index)` once for each index of `space`, in no order, with the checks on.
  /// A failure gains the index and `where`.
  void for_each_index(const index_space& space, const std::source_location& where,
                      const std::function<void(index_t, const index_t*)>& run);

  const std::uint64_t seed;
  const int warp_size;
  checker checks;

 private:
  closure_buffer closure_;
};

}  // namespace par::detail::sim
