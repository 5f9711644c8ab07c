#include "core/ledger.hpp"

#include "core/allocation.hpp"
#include "core/process.hpp"
#include "core/settings.hpp"

#include <algorithm>
#include <vector>

namespace par::detail {

std::size_t ledger::limit() {
  if (!has_limit_) set_limit(settings::read_size("PAR_MEMORY_LIMIT").value_or(capacity_));
  return limit_;
}

void ledger::set_limit(std::size_t bytes) {
  limit_ = std::min(bytes, capacity_);
  has_limit_ = true;
}

std::byte* ledger::take(device_queue& on, allocation& array, std::span<allocation* const> locked) {
  // Moving others out would not help, and asking the driver for more than it has can stall other programs.
  std::size_t staying = 0;
  for (allocation* const each : locked) staying += each->device_bytes(on.device());
  if (array.bytes() > limit() || staying > limit() - array.bytes()) return nullptr;

  std::byte* block = nullptr;
  while ((block = try_allocate(on, array.bytes())) == nullptr) {
    if (!evict_one(on.device(), locked)) return nullptr;
  }
  const std::scoped_lock lock(bookkeeping());
  residents_.insert(&array);
  return block;
}

void ledger::give_back(allocation& array) noexcept {
  held_ -= array.bytes();
  const std::scoped_lock lock(bookkeeping());
  residents_.erase(&array);
}

std::byte* ledger::try_allocate(device_queue& on, std::size_t bytes) {
  std::size_t before = held_;
  do {
    if (before + bytes > limit()) return nullptr;
  } while (!held_.compare_exchange_weak(before, before + bytes));
  try {
    if (std::byte* const block = on.allocate(bytes, region::device)) return block;
  } catch (...) {
    held_ -= bytes;
    throw;
  }
  held_ -= bytes;
  return nullptr;
}

void ledger::rescue(backend& device, std::size_t budget) {
  std::vector<allocation_ptr> arrays;
  {
    const std::scoped_lock lock(bookkeeping());
    arrays.reserve(residents_.size());
    for (allocation* const each : residents_) {
      if (allocation_ptr alive = each->try_retain()) arrays.push_back(std::move(alive));
    }
  }
  std::ranges::sort(arrays, {}, [](const allocation_ptr& each) { return each->bytes(); });
  for (const allocation_ptr& each : arrays) {
    const std::scoped_lock lock(each->mutex);
    const std::size_t cost = each->is_borrowed() || each->is_on_host() ? 0 : each->bytes();
    if (cost > budget) continue;
    budget -= cost;
    each->evict(device);
  }
}

bool ledger::evict_one(backend& device, std::span<allocation* const> locked) {
  std::vector<const allocation*> passed_over(locked.begin(), locked.end());
  while (true) {
    allocation_ptr oldest;
    {
      const std::scoped_lock lock(bookkeeping());
      allocation* best = nullptr;
      for (allocation* const each : residents_) {
        if (best != nullptr && each->last_use() >= best->last_use()) continue;
        if (std::ranges::find(passed_over, each) == passed_over.end()) best = each;
      }
      if (best == nullptr) return false;
      passed_over.push_back(best);
      oldest = best->try_retain();
    }
    if (!oldest) continue;
    // An array that another thread has locked is not idle, and waiting for it could deadlock.
    const std::unique_lock idle(oldest->mutex, std::try_to_lock);
    if (!idle || !oldest->can_evict(device)) continue;
    oldest->evict(device);
    profile::note_eviction(*oldest);
    return true;
  }
}

}  // namespace par::detail
