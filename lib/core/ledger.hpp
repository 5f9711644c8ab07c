// The account of one device's memory, and the way it makes room.
#pragma once

#include "core/queue.hpp"

#include <atomic>
#include <cstddef>
#include <span>
#include <unordered_set>

namespace par::detail {

class allocation;

class ledger {
 public:
  explicit ledger(std::size_t capacity) : capacity_(capacity) {}

  std::size_t held() const { return held_; }
  std::size_t limit();
  void set_limit(std::size_t bytes);

  /// Device memory for `array`. Idle arrays move to the host if need be, least recently used first; those in
  /// `locked` stay. Null if there is still no room.
  std::byte* take(device_queue& on, allocation& array, std::span<allocation* const> locked);
  void give_back(allocation& array) noexcept;
  /// Moves arrays to the host for good: all borrowed ones, and the smallest others up to `budget` bytes.
  void rescue(backend& device, std::size_t budget);

 private:
  std::byte* try_allocate(device_queue& on, std::size_t bytes);
  bool evict_one(backend& device, std::span<allocation* const> locked);

  const std::size_t capacity_;
  std::atomic<std::size_t> held_{0}, limit_{0};
  std::atomic<bool> has_limit_{false};
  std::unordered_set<allocation*> residents_;  // under bookkeeping()
};

}  // namespace par::detail
