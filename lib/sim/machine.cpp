#include "sim/machine.hpp"

#include "core/process.hpp"
#include "os/os.hpp"
#include "sim/deferred_queue.hpp"
#include "sim/faults.hpp"

#include <cstring>
#include <new>

namespace par::detail {
namespace sim {
namespace {

constexpr std::align_val_t alignment{256};
constexpr int unwritten_pattern = 0xCD;

device_facts describe_simulator() {
  return {.name = "simulator",
          .id = "sim",
          .vendor = "par",
          .architecture = "sim",
          .gpu = {},
          .memory_total = os::memory_total() / 2};
}

}  // namespace

machine::machine() : backend(describe_simulator()) {
  // bookkeeping() is taken inside this lock, so its own fork handler has to be registered first.
  bookkeeping();
  os::on_fork([] { immortal<machine>().mutex.lock(); }, [] { immortal<machine>().mutex.unlock(); },
              [] { new (&immortal<machine>().mutex) std::recursive_mutex; });
}

std::byte* machine::allocate(std::size_t bytes) {
  auto* const block = static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
  if (block == nullptr) return nullptr;
  std::memset(block, unwritten_pattern, bytes);
  const std::scoped_lock lock(mutex);
  blocks_.emplace(block, bytes);
  return block;
}

void machine::free(std::byte* block) {
  const std::scoped_lock lock(mutex);
  blocks_.erase(block);
  ::operator delete(block, alignment);
}

bool machine::owns(const void* address) {
  const std::scoped_lock lock(mutex);
  const auto* const byte = static_cast<const std::byte*>(address);
  auto block = blocks_.upper_bound(byte);
  if (block == blocks_.begin()) return false;
  --block;
  return std::less_equal{}(byte, block->first + block->second);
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
