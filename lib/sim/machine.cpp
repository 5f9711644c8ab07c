#include "sim/machine.hpp"

#include "base/process.hpp"
#include "base/settings.hpp"
#include "os/os.hpp"
#include "sim/deferred_queue.hpp"
#include "sim/faults.hpp"

#include <array>
#include <new>

namespace par::detail {
namespace sim {
namespace {

constexpr std::align_val_t alignment{256};

int chosen_warp_size() {
  constexpr std::array<std::string_view, 2> sizes{"32", "64"};
  return settings::read_choice("PAR_SIM_WARP_SIZE", sizes).value_or(0) == 0 ? 32 : 64;
}

enum class system_profile : std::uint8_t { discrete, jetson, windows };

system_profile chosen_profile() {
  constexpr std::array<std::string_view, 4> names{"discrete", "jetson", "windows", "wsl"};
  const std::size_t choice = settings::read_choice("PAR_SIM_PROFILE", names).value_or(0);
  return names.at(choice) == "wsl" ? system_profile::windows : static_cast<system_profile>(choice);
}

device_facts describe_simulator() {
  const system_profile system = chosen_profile();
  return {.name = "simulator",
          .id = "sim",
          .vendor = "par",
          .architecture = "sim",
          .gpu = {},
          .warp_size = chosen_warp_size(),
          .unified_memory = true,
          .memory_total = os::memory_total() / 2,
          .shares_host_memory = system == system_profile::jetson,
          .concurrent_managed_access = system == system_profile::discrete};
}

std::recursive_mutex& machine_lock() { return immortal<std::recursive_mutex>(); }

void lock_machine() { machine_lock().lock(); }
void unlock_machine() { machine_lock().unlock(); }
void renew_machine_lock() { new (&machine_lock()) std::recursive_mutex; }
[[maybe_unused]] const bool machine_watches_fork = watch_fork(lock_machine, unlock_machine, renew_machine_lock);

}  // namespace

machine::machine()
    : backend(describe_simulator()),
      seed(settings::read_number("PAR_SIM_SEED", 0, INT64_MAX).value_or(0)),
      mutex(machine_lock()) {}

std::byte* machine::allocate(std::size_t bytes, region where) {
  const std::scoped_lock lock(mutex);
  auto* const block = where == region::unified
                          ? managed.allocate(bytes)
                          : static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
  if (block == nullptr) return nullptr;
  fill(block, bytes, filler::array);
  blocks_.emplace(block, std::make_shared<shadow>(bytes, unwritten::all));
  return block;
}

void machine::free(std::byte* block, region where) {
  const std::scoped_lock lock(mutex);
  blocks_.erase(block);
  if (where == region::unified) {
    managed.free(block);
  } else if (where != region::shared) {
    ::operator delete(block, alignment);
  }
}

bool machine::share(std::byte* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  auto next = blocks_.lower_bound(start + bytes);
  if (next != blocks_.begin() && std::less{}(start, std::prev(next)->first + std::prev(next)->second->bytes()))
    return false;
  blocks_.emplace(start, std::make_shared<shadow>(bytes, unwritten::none));
  return true;
}

shadow* machine::find(const std::byte* address) {
  auto block = blocks_.upper_bound(address);
  if (block == blocks_.begin()) return nullptr;
  --block;
  return std::less_equal{}(address, block->first + block->second->bytes()) ? block->second.get() : nullptr;
}

bool machine::owns(const void* address) {
  const std::scoped_lock lock(mutex);
  return find(static_cast<const std::byte*>(address)) != nullptr;
}

std::shared_ptr<shadow> machine::shadow_of(const std::byte* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  const auto block = blocks_.find(start);
  return block != blocks_.end() ? block->second : std::make_shared<shadow>(bytes, unwritten::none);
}

void machine::note_written(const std::byte* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  shadow* const block = find(start);
  if (block == nullptr || block->blank == unwritten::none) return;
  // Once the filler is among its real values, it tells nothing.
  block->blank = bytes == block->bytes() || contains(start, bytes, filler::array) ? unwritten::none : unwritten::some;
}

std::size_t machine::live_blocks() {
  const std::scoped_lock lock(mutex);
  return blocks_.size();
}

std::unique_ptr<queue> machine::make_queue() { return std::make_unique<deferred_queue>(*this); }

std::size_t live_blocks() { return immortal<machine>().live_blocks(); }

}  // namespace sim

backend& simulator_backend() { return immortal<sim::machine>(); }

}  // namespace par::detail
