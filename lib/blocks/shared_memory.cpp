#include "blocks/shared_memory.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"

#include <par/detail/blocks/blocks.hpp>

#include <cstring>

namespace par::detail::blocks {
namespace {

/// On each side of a piece. A tile's indices cannot be checked, but a near miss lands here and can be seen.
constexpr std::size_t margin = 2048;

}  // namespace

shared_memory::shared_memory(std::size_t dynamic_bytes, sim::checker* checks) : checks_(checks) {
  if (dynamic_bytes > 0 || checks != nullptr) dynamic_ = add(nullptr, dynamic_bytes).start;
}

shared_memory::piece& shared_memory::add(const void* key, std::size_t bytes) {
  piece& added = *pieces_.emplace_back(std::make_unique<piece>());
  added.key = key;
  added.bytes = bytes;
  const std::size_t around = checks_ != nullptr ? margin : 0;
  added.room = aligned_room(1, bytes + 2 * around);
  added.start = static_cast<std::byte*>(std::memset(added.room.at(0), 0, bytes + 2 * around)) + around;
  if (checks_ == nullptr) return added;
  sim::fill(added.start - margin, bytes + 2 * margin, checks_->trials.shared_filler());
  added.watched.emplace(*checks_, added.start, std::make_shared<sim::shadow>(bytes, sim::unwritten::some), "", true);
  return added;
}

void* shared_memory::tile(const void* key, std::size_t bytes) {
  for (const auto& each : pieces_) {
    if (each->key == key) return each->start;
  }
  if (tile_bytes_ + bytes > most_tile_bytes) {
    throw body_fault(text("par: a block's tiles come to ", tile_bytes_ + bytes, " bytes, and t.shared() holds ",
                          most_tile_bytes, " at most; put the rest in t.dynamic_shared()"));
  }
  tile_bytes_ += bytes;
  piece& added = add(key, bytes);
  if (added.watched) {
    added.watched->expose();
    show_to_checker();
  }
  return added.start;
}

control* shared_memory::owner_of(const std::byte* start, std::size_t bytes) const {
  if (checks_ == nullptr) return nullptr;
  for (const auto& each : pieces_) {
    if (start != each->start + each->bytes && !each->watched->contains(start)) continue;
    if (each->key != nullptr && bytes == each->bytes) each->watched->cover();
    return &*each->watched;
  }
  return nullptr;
}

void shared_memory::wipe() {
  for (const auto& each : pieces_) {
    sim::fill(each->start, each->bytes, checks_->trials.shared_filler());
    if (each->watched->before.empty()) continue;
    each->watched->before.clear();
    each->watched->expose();
  }
}

void shared_memory::show_to_checker() const {
  checks_->shared.clear();
  for (const auto& each : pieces_) {
    if (each->bytes > 0) checks_->shared.push_back(&*each->watched);
  }
}

void shared_memory::check_margins() const {
  for (const auto& each : pieces_) {
    const bool below = !sim::holds(each->start - margin, margin, checks_->trials.shared_filler());
    if (!below && sim::holds(each->start + each->bytes, margin, checks_->trials.shared_filler())) continue;
    const bool is_tile = each->key != nullptr;
    throw body_fault(text("par: a thread wrote out of bounds, ", below ? "before the start" : "past the end", " of ",
                          is_tile ? "a shared tile" : "dynamic shared memory", " of ", each->bytes, " bytes. ",
                          is_tile ? "Index it through t.view_of() to see which thread"
                                  : "Its size is the third item of {blocks, threads, bytes}"));
  }
}

}  // namespace par::detail::blocks
