#include "memory/object_snapshots.hpp"

#include "base/pool.hpp"

#include <cstring>
#include <mutex>

namespace par::detail {

void object_snapshots::take(std::uint32_t& number, const shared_node& node, std::uint32_t part) {
  if (number == none) {
    all_.push_back({node.object, copies_.allocate(node.type->size, alignof(void*)), node.type->size, part});
    number = static_cast<std::uint32_t>(all_.size() - 1);
  }
  std::memcpy(all_[number].copy, node.object, node.type->size);
}

void object_snapshots::drop(std::uint32_t number) {
  if (number < all_.size()) all_[number].object = nullptr;
}

void object_snapshots::clear() {
  all_.clear();
  copies_.release();
}

void object_snapshots::hold_address(shared_node& node) {
  if (all_.empty()) return;
  held_.push_back(&node);
  node.weak.fetch_add(1, std::memory_order_relaxed);
}

void object_snapshots::release_addresses() noexcept {
  for (shared_node* const node : held_) release_weak(*node);
  held_.clear();
}

std::vector<std::uint32_t> object_snapshots::changed_parts() {
  constexpr std::size_t least_shared = 8192;
  std::vector<std::uint32_t> parts;
  std::mutex parts_mutex;
  host::share_out(0, all_.size(), least_shared, [&](std::size_t number) {
    const snapshot& each = all_[number];
    if (each.object == nullptr || std::memcmp(each.object, each.copy, each.bytes) == 0) return;
    const std::scoped_lock lock(parts_mutex);
    parts.push_back(each.part);
  });
  return parts;
}

}  // namespace par::detail
