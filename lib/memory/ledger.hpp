// The account of one device's memory, and the way it makes room.
#pragma once

#include "device/queue.hpp"

#include <atomic>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

namespace par::detail {

class allocation;

/// The arrays that one launch puts on a device, and what the ledger has learned while it made room for them.
struct placement {
  /// In address order. This thread has locked them, and they stay.
  std::span<allocation* const> locked;
  std::optional<std::size_t> bytes_on_device{};
  bool nothing_can_leave = false;
};

class ledger {
 public:
  static ledger& of(backend& device);

  std::size_t held() const { return held_; }
  std::size_t limit();
  /// Idle arrays move out at once, if need be.
  void set_limit(std::size_t bytes);

  /// Device memory for `array`. Idle arrays move to the host if need be, least recently used first. Null if there is
  /// still no room.
  std::byte* take(device_queue& on, allocation& array, placement& launch);
  void give_back(allocation& array) noexcept;
  /// Each of the two gets what the other has held here.
  void trade(allocation& one, allocation& other) noexcept;
  /// Moves arrays to the host for good: all borrowed ones, and the smallest others up to `budget` bytes.
  void rescue(std::size_t budget);

 private:
  using line = std::multimap<std::uint64_t, allocation*>;

  explicit ledger(backend& device) : device_(device) {}
  std::byte* try_allocate(device_queue& on, std::size_t bytes);
  bool evict_one(std::span<allocation* const> locked);
  /// The idle array that was used longest ago, locked. The lock keeps it alive too: a count would make this thread
  /// end a borrow that its owner believes to be over.
  allocation* lock_oldest(std::span<allocation* const> locked);
  void move_in_line(allocation& array, std::uint64_t time);

  backend& device_;
  std::atomic<std::size_t> held_{0}, limit_{0};
  std::atomic<bool> has_limit_{false};

  // Under bookkeeping().
  /// By a time of use that may be out of date, since a launch takes no lock to note one.
  line by_use_;
  std::unordered_map<allocation*, line::iterator> residents_;
};

}  // namespace par::detail
