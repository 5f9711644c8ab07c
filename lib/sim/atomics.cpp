// Tells the checker which uses of memory are atomic. An atomic gets a plain reference, so it finds the element that was
// named for it, and takes that use back.
#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "sim/checker.hpp"

#include <par/detail/base/mode.hpp>

#include <bit>
#include <cstring>
#include <utility>

namespace par::detail {
namespace sim {

void checker::note_atomic(const std::byte* address, std::size_t bytes) { claim_for_atomic(address, bytes); }

void checker::note_atomic_after(const std::function<void()>& pause, const std::byte* address, std::size_t bytes) {
  const open_element* const claimed = claim_for_atomic(address, bytes);
  if (claimed == nullptr) return pause();
  open_element element = *claimed;
  pause();
  const own_allocations of_the_checks;
  std::memcpy(saved_.data(), element.address, element.size);
  saved_bytes_ = element.size;
  element.saved_at = 0;
  element.plain_uses = 1;
  element.earlier = std::exchange(*element.slot, {1, 0, 0, 0, 0});
  open_.assign(1, element);
  claim_for_atomic(address, bytes);
}

checker::open_element* checker::claim_for_atomic(const std::byte* address, std::size_t bytes) {
  const own_allocations of_the_checks;
  order.note_atomic();
  trials.note_atomic(address);
  open_element* claimed = nullptr;
  const auto claim = [&](const cell& slot) {
    if (slot.open == 0) return false;
    open_element& element = open_[slot.time];
    if (address >= element.address + element.size) return false;
    --element.plain_uses;
    claimed = &element;
    return element.atomic = true;
  };
  const auto look_in = [&](watched_memory& memory) {
    if (!memory.contains(address)) return;
    if (memory.struct_size > 0 || memory.is_shared) atomics_.emplace_back(address, bytes);
    const auto offset = static_cast<std::size_t>(address - memory.start);
    // The element is a number at least as large as the atomic, or a struct that starts at or before it.
    for (int shift = std::countr_zero(bytes); shift < shadow::sizes; ++shift) {
      const cell* const cells = memory.history->existing_cells(shift);
      if (cells != nullptr && claim(cells[offset >> shift])) return;
    }
    for (std::size_t back = 0; back < memory.struct_size && back <= offset; ++back) {
      if (claim(memory.history->cells(0)[offset - back])) return;
    }
  };
  for (watched_memory& array : arrays) look_in(array);
  for (watched_memory* const memory : shared) look_in(*memory);
  return claimed;
}

}  // namespace sim

bool check_atomic(const void* address, std::size_t bytes, void* result) {
  if (mode.in_stencil) throw body_fault(atomic_in_stencil_text);
  sim::checker* const checks = sim::checker::running;
  if (checks == nullptr) return false;
  const auto* const target = static_cast<const std::byte*>(address);
  if (checks->members != nullptr) return checks->members->share_atomic(target, bytes, result);
  checks->note_atomic(target, bytes);
  return false;
}

}  // namespace par::detail
