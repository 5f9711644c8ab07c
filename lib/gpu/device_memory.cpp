// How a GPU allocates its own memory, and pins or shares the host's.
#include "gpu/device.hpp"
#include "gpu/segment_server.hpp"
#include "os/os.hpp"

#include <par/error.hpp>

namespace par::detail::gpu {

std::size_t device::memory_free() {
  const scope active(*this);
  // Blocks that the pool keeps for reuse are free, too.
  if (pool_ != nullptr) check(api.trim_pool(pool_, 0), "releasing unused memory");
  std::size_t free = 0, total = 0;
  check(api.memory_info(&free, &total), "reading its free memory");
  return free;
}

std::byte* device::allocate(std::size_t bytes, stream_handle stream) {
  void* block = nullptr;
  status result = pool_ != nullptr ? api.allocate_from_pool(&block, bytes, pool_, stream) : api.allocate(&block, bytes);
  if (result == no_memory && pool_ != nullptr) {
    // The pool may hold free blocks that are the wrong size, or that other streams have yet to let go of.
    // A wait for the whole device would ruin any graph that a thread is capturing.
    for (queue* const each : all_queues()) {
      if (&each->device() != this) continue;
      check(api.synchronize_stream(static_cast<stream_handle>(each->native())), "releasing unused memory");
    }
    check(api.trim_pool(pool_, 0), "releasing unused memory");
    result = api.allocate_from_pool(&block, bytes, pool_, stream);
  }
  if (result == no_memory) return nullptr;
  check(result, "allocating memory");
  return static_cast<std::byte*>(block);
}

void device::free(std::byte* block, stream_handle stream) {
  if (pool_ != nullptr) return check(api.free_to_pool(block, stream), "freeing memory");
  check(api.synchronize_stream(stream), "freeing memory");
  check(api.free(block), "freeing memory");
}

growth_memory& device::growth() { return *(growth_ ? growth_ : growth_ = std::make_unique<growth_memory>(*this)); }

std::byte* device::allocate_for_body(std::size_t bytes) noexcept { return growth_->allocate(bytes); }

void device::free_from_body(std::span<std::byte* const> blocks) noexcept try {
  const scope active(*this);
  const std::scoped_lock no_growth(growth_mutex);
  growth_->free(blocks);
} catch (const error&) {  // NOLINT(bugprone-empty-catch): after a reset or a shutdown, the memory is gone already
}

std::byte* device::allocate_host(std::size_t bytes, unsigned flags) {
  void* block = nullptr;
  const status result = api.allocate_host(&block, bytes, driver::host_memory_mapped_everywhere | flags);
  if (result == no_memory) return nullptr;
  check(result, "pinning host memory");
  return static_cast<std::byte*>(block);
}

std::byte* device::allocate_unified(std::size_t bytes) {
  void* block = nullptr;
  const status result = api.allocate_managed(&block, bytes, driver::managed_for_every_stream);
  if (result == no_memory) return nullptr;
  check(result, "allocating managed memory");
  // Pages that the host holds are then read in place, and not through a fault. It is only advice.
  api.advise(block, bytes, driver::advise_accessed_by, ordinal);
  return static_cast<std::byte*>(block);
}

std::byte* device::share(std::byte* start, std::size_t bytes) {
  if (api.register_host(start, bytes, driver::host_memory_mapped_everywhere | api.registered_array_flags) != success)
    return nullptr;
  void* address = nullptr;
  if (api.address_on_device(&address, start, 0) == success) return static_cast<std::byte*>(address);
  unshare(start);
  return nullptr;
}

void device::unshare(std::byte* start) { check(api.unregister_host(start), "unpinning host memory"); }

bool device::can_reach(const void* address) {
  // A pointer may be one past the end.
  for (const void* const inside : {address, static_cast<const void*>(static_cast<const std::byte*>(address) - 1)}) {
    if (api.knows_address(inside) || (hardware.reads_pageable_memory && os::is_mapped(inside))) return true;
  }
  return false;
}

}  // namespace par::detail::gpu
