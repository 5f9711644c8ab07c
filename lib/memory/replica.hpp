// One device's copy of an allocation, and the queued work that uses it.
#pragma once

#include "device/queue.hpp"

#include <cstddef>
#include <vector>

namespace par::detail {

struct replica {
  std::byte* data = nullptr;
  region where = region::device;
  bool current = false;
  /// Other code has its address. So it stays put, and its queues may hold work that no mark stands for.
  bool exposed = false;
  /// The last work that wrote it, or that allocated it.
  mark writer;
  /// The last work on each queue that has read it since.
  std::vector<mark> readers;

  /// Transfers go here, where they need to wait for no other queue.
  device_queue& home() const { return *writer.on->with_memory(); }
  backend& device() const { return writer.on->device(); }
  /// It is the host's copy, so nothing moves between the two.
  bool is_in_place() const { return where == region::shared || where == region::unified; }

  /// Makes `on` wait for the uses that a new one would conflict with.
  void order(queue& on, bool writing) const;
  /// The same for the host.
  void wait(bool writing) const;
  void note_use(mark use, bool wrote);

  // Counted in par::transfers().
  void upload(device_queue& on, std::size_t offset, const void* from, const row_layout& rows);
  void download(void* to, std::size_t offset, const row_layout& rows) const;

 private:
  mark end_of(mark use) const { return exposed ? use.on->advance() : use; }
};

/// For par::transfers().
void count_transfer(direction way, std::size_t bytes);

}  // namespace par::detail
