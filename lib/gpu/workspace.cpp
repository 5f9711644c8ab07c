#include "gpu/workspace.hpp"

#include "base/text.hpp"
#include "gpu/launcher.hpp"
#include "gpu/stream_queue.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <utility>

namespace par::detail::gpu {
namespace {

constexpr std::size_t least_workspace_bytes = std::size_t{256} << 10, most_kept_workspace_bytes = std::size_t{32} << 20;

}  // namespace

std::byte* workspace::reserve(launcher& on, std::size_t bytes, const std::source_location& where) {
  if (block_ != nullptr && bytes <= bytes_) return block_;
  if (block_ != nullptr) retired_.push_back(std::exchange(block_, nullptr));
  ++generation_;
  if (!on.capturing) free_retired(on.owner);
  bytes_ = std::max(bytes, least_workspace_bytes);
  block_ = on.owner.allocate(zeroed_bytes + bytes_, region::device);
  if (block_ == nullptr) {
    throw out_of_memory(text("par: the loop at ", place_text(where), " needs ", bytes_text(bytes), " to work in, and ",
                             on.device.facts.name, " has no room; free some arrays, or lower set_memory_limit()"));
  }
  on.owner.zero(block_, zeroed_bytes);
  return block_;
}

void workspace::trim(stream_queue& owner) {
  if (block_ != nullptr && bytes_ > most_kept_workspace_bytes) {
    retired_.push_back(std::exchange(block_, nullptr));
    ++generation_;
  }
  free_retired(owner);
}

void workspace::free_retired(stream_queue& owner) {
  for (; !retired_.empty(); retired_.pop_back()) owner.free(retired_.back(), 0, region::device);
}

}  // namespace par::detail::gpu
