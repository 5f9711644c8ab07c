// One device's copy of an allocation, and the queued work that uses it.
#pragma once

#include "core/queue.hpp"

#include <cstddef>
#include <vector>

namespace par::detail {

struct replica {
  std::byte* data = nullptr;
  region where = region::device;
  bool current = false;
  /// The last work that wrote it, or that allocated it.
  mark writer;
  /// The last work on each queue that has read it since.
  std::vector<mark> readers;

  /// Transfers go here, where they need to wait for no other queue.
  device_queue& home() const { return *writer.on->with_memory(); }
  backend& device() const { return writer.on->device(); }

  /// Makes `on` wait for the uses that a new one would conflict with.
  void order(queue& on, bool writing) const;
  void note_use(mark use, bool wrote);

  // Counted in par::transfers().
  void upload(device_queue& on, std::size_t offset, const void* from, std::size_t bytes);
  void download(void* to, std::size_t offset, std::size_t bytes) const;
};

}  // namespace par::detail
