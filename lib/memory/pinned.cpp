#include "memory/pinned.hpp"

#include "base/process.hpp"
#include "os/os.hpp"

#include <par/error.hpp>
#include <par/pinned_allocator.hpp>

#include <atomic>
#include <map>
#include <utility>

namespace par::detail {
namespace {

/// A smaller block copies as fast without pages of its own.
constexpr std::size_t least_pinned_bytes = std::size_t{64} << 10;
constexpr std::align_val_t unpinned_alignment{256};

struct pinnable_block {
  std::size_t bytes;
  bool was_offered = false;
  device_queue* pinned_by = nullptr;
};

/// Under bookkeeping().
using pinnable_blocks = std::map<std::byte*, pinnable_block, std::less<>>;
/// Spares other programs' transfers the lock.
constinit std::atomic<bool> has_pinnable_blocks{false};

}  // namespace

void* allocate_pinned(std::size_t bytes) {
  if (bytes < least_pinned_bytes) return ::operator new(bytes, unpinned_alignment);
  auto& blocks = immortal<pinnable_blocks>();
  auto* const start = static_cast<std::byte*>(bytes <= os::memory_total() ? os::map_zeroed(bytes) : nullptr);
  if (start == nullptr) throw std::bad_alloc();
  const std::scoped_lock lock(bookkeeping());
  blocks.emplace(start, pinnable_block{bytes});
  has_pinnable_blocks = true;
  return start;
}

void free_pinned(void* block, std::size_t bytes) noexcept {
  if (bytes < least_pinned_bytes) return ::operator delete(block, unpinned_alignment);
  auto* const start = static_cast<std::byte*>(block);
  std::unique_lock lock(bookkeeping());
  device_queue* const pinned_by = immortal<pinnable_blocks>().extract(start).mapped().pinned_by;
  lock.unlock();
  try {
    if (pinned_by != nullptr) pinned_by->unshare(start);
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): after fork or shutdown, nothing is pinned
  }
  os::unmap(block, bytes);
}

void pin_if_asked(device_queue& on, const void* address) {
  if (!has_pinnable_blocks) return;
  const auto* const sought = static_cast<const std::byte*>(address);
  auto& blocks = immortal<pinnable_blocks>();
  std::unique_lock lock(bookkeeping());
  const auto after = blocks.upper_bound(sought);
  if (after == blocks.begin()) return;
  auto& [start, block] = *std::prev(after);
  if (!std::less{}(sought, start + block.bytes) || std::exchange(block.was_offered, true)) return;
  lock.unlock();
  if (on.share(start, block.bytes) == nullptr) return;
  lock.lock();
  block.pinned_by = &on;
}

}  // namespace par::detail
