// The simulated device: its memory, and the lock that makes it do one thing at a time.
#pragma once

#include "core/backend.hpp"

#include <cstddef>
#include <map>
#include <mutex>

namespace par::detail::sim {

class machine final : public backend {
 public:
  machine();

  std::size_t memory_free() override { return facts.memory_total - memory.held(); }

  /// Held by every member below, and while any queue changes or runs.
  std::recursive_mutex mutex;

  /// Filled with a pattern, as a real card's memory holds whatever was there. Null if the host has no room.
  std::byte* allocate(std::size_t bytes);
  void free(std::byte* block);
  bool owns(const void* address);
  std::size_t live_blocks();

 protected:
  std::unique_ptr<queue> make_queue() override;

 private:
  std::map<const std::byte*, std::size_t> blocks_;
};

}  // namespace par::detail::sim
