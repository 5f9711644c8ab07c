#include "memory/ledger.hpp"

#include "base/process.hpp"
#include "base/settings.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"

#include <par/device.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace par::detail {

namespace {

/// The time of use of an array that can never leave.
constexpr std::uint64_t for_ever = UINT64_MAX;

}  // namespace

ledger& ledger::of(backend& device) {
  if (device.account.load(std::memory_order_acquire) == nullptr) {
    const std::scoped_lock lock(bookkeeping());
    if (device.account == nullptr) device.account = new ledger(device);
  }
  return *device.account;
}

std::size_t ledger::limit() {
  if (!has_limit_) {
    limit_ = std::min(settings::read_size("PAR_MEMORY_LIMIT").value_or(SIZE_MAX), device_.facts.memory_total);
    has_limit_ = true;
  }
  return limit_;
}

void ledger::set_limit(std::size_t bytes) {
  refuse_inside_body("set_memory_limit()");
  limit_ = std::min(bytes, device_.facts.memory_total);
  has_limit_ = true;
  while (held_ > limit_ && evict_one({})) {
  }
}

std::byte* ledger::take(device_queue& on, allocation& array, placement& launch) {
  if (!launch.bytes_on_device) {
    launch.bytes_on_device = 0;
    for (allocation* const each : launch.locked) *launch.bytes_on_device += each->device_bytes(on.device());
  }
  // Moving others out would not help, and asking the driver for more than it has can stall other programs.
  if (array.bytes() > limit() || *launch.bytes_on_device > limit() - array.bytes()) return nullptr;

  std::byte* block = nullptr;
  while ((block = try_allocate(on, array.bytes())) == nullptr) {
    launch.nothing_can_leave = launch.nothing_can_leave || !evict_one(launch.locked);
    if (launch.nothing_can_leave) return nullptr;
  }
  *launch.bytes_on_device += array.bytes();
  const std::scoped_lock lock(bookkeeping());
  residents_.emplace(&array, by_use_.emplace(array.last_use(), &array));
  return block;
}

void ledger::give_back(allocation& array) noexcept {
  held_ -= array.bytes();
  const std::scoped_lock lock(bookkeeping());
  by_use_.erase(residents_.extract(&array).mapped());
}

void ledger::trade(allocation& one, allocation& other) noexcept {
  const std::scoped_lock lock(bookkeeping());
  std::array entries{residents_.extract(&one), residents_.extract(&other)};
  for (auto& entry : entries) {
    if (!entry) continue;
    entry.mapped()->second = entry.key() = entry.key() == &one ? &other : &one;
    residents_.insert(std::move(entry));
  }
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

void ledger::rescue(std::size_t budget) {
  std::vector<std::pair<std::size_t, allocation*>> by_size;
  std::unique_lock list(bookkeeping());
  for (const auto& [time, array] : by_use_) by_size.emplace_back(array->bytes(), array);
  list.unlock();
  std::ranges::sort(by_size);
  for (const auto& [bytes, array] : by_size) {
    list.lock();
    // Another thread may have ended it since, or may be using it still.
    const bool is_idle = residents_.contains(array) && array->mutex.try_lock();
    list.unlock();
    if (!is_idle) continue;
    const std::scoped_lock lock(std::adopt_lock, array->mutex);
    const std::size_t cost = array->is_borrowed() || array->is_on_host() ? 0 : bytes;
    if (cost > budget) continue;
    budget -= cost;
    array->evict(device_);
  }
}

bool ledger::evict_one(std::span<allocation* const> locked) {
  allocation* const oldest = lock_oldest(locked);
  if (oldest == nullptr) return false;
  const std::scoped_lock lock(std::adopt_lock, oldest->mutex);
  oldest->evict(device_);
  profile::note_eviction(*oldest);
  return true;
}

allocation* ledger::lock_oldest(std::span<allocation* const> locked) {
  const std::scoped_lock lock(bookkeeping());
  const allocation* first_busy = nullptr;
  while (!by_use_.empty() && by_use_.begin()->first != for_ever && by_use_.begin()->second != first_busy) {
    const auto [time, array] = *by_use_.begin();
    if (time < array->last_use()) {
      move_in_line(*array, array->last_use());
    } else if (std::ranges::binary_search(locked, array) || !array->mutex.try_lock()) {
      // It is in use now, and waiting for another thread's could deadlock.
      if (first_busy == nullptr) first_busy = array;
      move_in_line(*array, next_use_time());
    } else if (array->can_evict(device_)) {
      return array;
    } else {
      array->mutex.unlock();
      move_in_line(*array, for_ever);
    }
  }
  return nullptr;
}

void ledger::move_in_line(allocation& array, std::uint64_t time) {
  line::iterator& place = residents_.at(&array);
  auto entry = by_use_.extract(place);
  entry.key() = time;
  place = by_use_.insert(std::move(entry));
}

}  // namespace par::detail

std::size_t par::device::memory_held() const { return detail::ledger::of(backend_->definite()).held(); }
std::size_t par::device::memory_limit() const { return detail::ledger::of(backend_->definite()).limit(); }
void par::device::set_memory_limit(std::size_t bytes) const {
  detail::ledger::of(backend_->definite()).set_limit(bytes);
}
