// The simulator's managed memory. Some systems kill a host that touches any of it while any kernel runs.
#pragma once

#include "os/page_guard.hpp"

#include <cstddef>
#include <map>
#include <memory>

namespace par::detail::sim {

/// The machine's lock guards it.
class managed_memory {
 public:
  explicit managed_memory(bool concurrent_access) : concurrent_access_(concurrent_access) {}

  /// Null if the host has no room.
  std::byte* allocate(std::size_t bytes);
  void free(std::byte* start);

  /// A kernel counts as running from its launch until the simulator has finished it.
  void note_launch();
  void note_finish();
  /// The simulated device itself may always touch the memory.
  void enter_device();
  void leave_device();

 private:
  struct block {
    std::size_t bytes;
    std::unique_ptr<os::page_guard> guard;
  };

  void update_guards();

  const bool concurrent_access_;
  int kernels_ = 0, device_depth_ = 0;
  std::map<std::byte*, block> blocks_;
};

}  // namespace par::detail::sim
