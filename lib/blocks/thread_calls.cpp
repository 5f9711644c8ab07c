// What par::thread and par::warp call on the host.
#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "blocks/block.hpp"

namespace par::detail {
namespace {

blocks::block_thread& about_to_wait(host_thread& self) {
  if (self.tracked == nullptr) self.tracked = &self.owner->end_sweep(self.place);
  return *self.tracked;
}

}  // namespace

int wait_for_block(host_thread& self, bool vote, const std::source_location& where) {
  blocks::block_thread& me = about_to_wait(self);
  me.word = vote ? 1 : 0;
  return static_cast<int>(me.owner->wait(me, blocks::stop::block, where));
}

void wait_for_grid(host_thread& self, const std::source_location& where) {
  self.owner->wait(about_to_wait(self), blocks::stop::grid, where);
}

std::uint64_t meet_warp(host_thread& self, warp_operation operation, lane_mask lanes, std::uint32_t word, int source,
                        const std::source_location& where) {
  blocks::block_thread& me = about_to_wait(self);
  const int lane = me.number % me.warp_size;
  if ((lanes >> lane & 1) == 0) {
    throw body_fault(text("par: lane ", lane, " makes the call at ", place_text(where),
                          ", but is not among the lanes given to warp.only(); only those may make it"));
  }
  me.operation = operation;
  me.lanes = lanes;
  me.word = word;
  me.source = source;
  return me.owner->wait(me, blocks::stop::warp, where);
}

void note_question(host_thread& self, grid_question asked) { self.owner->questions |= asked; }

void pass_fence(host_thread& self, bool of_grid) { self.owner->pass_fence(of_grid); }

void* shared_tile(host_thread& self, const void* key, std::size_t bytes) {
  const own_allocations of_the_tile;
  return self.owner->shared().tile(key, bytes);
}

control* shared_owner(host_thread& self, const void* start, std::size_t bytes) {
  return self.owner->shared().owner_of(static_cast<const std::byte*>(start), bytes);
}

std::byte* dynamic_shared_memory(host_thread& self, index_t first_byte, std::size_t alignment, index_t& bytes) {
  blocks::block& owner = *self.owner;
  const index_t total = owner.launch().shape.shared_bytes();
  if (first_byte < 0 || first_byte > total || static_cast<std::size_t>(first_byte) % alignment != 0) {
    throw body_fault(text("par: t.dynamic_shared() cannot start at byte ", first_byte, "; it needs a multiple of ",
                          alignment, " from 0 to ", total, ", the third item of {blocks, threads, bytes}"));
  }
  bytes = total - first_byte;
  return owner.shared().dynamic() + first_byte;
}

}  // namespace par::detail
