// The simulated device: its memory, and the lock that makes it do one thing at a time.
#pragma once

#include "device/backend.hpp"
#include "memory/ledger.hpp"
#include "sim/managed_memory.hpp"
#include "sim/shadow.hpp"
#include "sim/trial_budget.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace par::detail::sim {

class machine final : public backend {
 public:
  machine();

  std::size_t memory_free() override { return facts.memory_total - ledger::of(*this).held(); }

  /// PAR_SIM_SEED, which sets the order of indices, blocks and threads.
  const std::uint64_t seed;

  /// Held by every member below, and while any queue changes or runs.
  std::recursive_mutex& mutex;
  /// Orders the uses that shadows record.
  std::uint64_t clock = 0;
  managed_memory managed{facts.concurrent_managed_access};
  trial_budget trials;

  /// Filled with a pattern, as a real card's memory holds whatever was there. Null if the host has no room.
  std::byte* allocate(std::size_t bytes, region where);
  void free(std::byte* block, region where);
  /// Takes host memory as a block. Like a driver, it refuses memory that it has already.
  bool share(std::byte* start, std::size_t bytes);
  bool owns(const void* address);
  std::size_t live_blocks();

  /// The shadow of the block at `start`, or a fresh one for memory that is not the simulator's own.
  std::shared_ptr<shadow> shadow_of(const std::byte* start, std::size_t bytes);
  /// A copy has given these bytes values.
  void note_written(const std::byte* start, std::size_t bytes);

 protected:
  std::unique_ptr<queue> make_queue() override;

 private:
  /// Null if no block holds `address` or ends there.
  shadow* find(const std::byte* address);

  std::map<const std::byte*, std::shared_ptr<shadow>> blocks_;
};

}  // namespace par::detail::sim
