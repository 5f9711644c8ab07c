#include "sim/managed_memory.hpp"

#include "os/os.hpp"

namespace par::detail::sim {

std::byte* managed_memory::allocate(std::size_t bytes) {
  auto* const start = static_cast<std::byte*>(bytes <= os::memory_total() ? os::map_zeroed(bytes) : nullptr);
  if (start != nullptr) blocks_.emplace(start, block{bytes, nullptr});
  return start;
}

void managed_memory::free(std::byte* start) {
  const std::size_t bytes = blocks_.at(start).bytes;
  blocks_.erase(start);
  os::unmap(start, bytes);
}

void managed_memory::note_launch() {
  ++kernels_;
  update_guards();
}

void managed_memory::note_finish() { --kernels_; }

void managed_memory::enter_device() {
  ++device_depth_;
  update_guards();
}

void managed_memory::leave_device() {
  --device_depth_;
  update_guards();
}

void managed_memory::update_guards() {
  if (concurrent_access_) return;
  for (auto& [start, each] : blocks_) {
    if (kernels_ == 0 || device_depth_ > 0) {
      each.guard.reset();
    } else if (!each.guard) {
      each.guard = std::make_unique<os::page_guard>(
          start, each.bytes, os::page_access::none,
          "par: the host touched managed memory while a kernel was running, which the simulated system forbids\n");
    }
  }
}

}  // namespace par::detail::sim
