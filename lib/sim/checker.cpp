#include "sim/checker.hpp"

#include <par/detail/simulated.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

namespace par::detail {
namespace sim {
namespace {

constinit thread_local checker* running_checker = nullptr;

constexpr std::size_t most_suspects = 4096;
/// A smaller element holds part of the filler too often by chance.
constexpr std::size_t telling_size = sizeof(filler);
constexpr std::size_t compared_at_once = 128;

/// Lets the compiler inline a copy or a comparison of the usual sizes.
template <class Use>
PAR_DETAIL_INLINE auto with_known_size(std::size_t bytes, const Use& use) {
  if (bytes == 4) return use(std::integral_constant<std::size_t, 4>{});
  if (bytes == 8) return use(std::integral_constant<std::size_t, 8>{});
  return use(bytes);
}

}  // namespace

checker::scope::scope(checker& checks, const cast_list& names) : checks_(checks) {
  checks.names_ = &names;
  checks.order.begin_phase();
  for (watched_memory& array : checks.arrays) {
    if (array.may_change && array.history->blank == unwritten::all) array.history->blank = unwritten::some;
  }
  running_checker = &checks;
}

checker::scope::~scope() {
  for (const open_element& element : checks_.open_) *element.slot = element.earlier;
  checks_.open_.clear();
  checks_.suspects_.clear();
  checks_.leaks_.clear();
  checks_.shared.clear();
  checks_.names_ = nullptr;
  running_checker = nullptr;
}

checker::element_name checker::name_of(const watched_memory& memory, const access& wanted) {
  return {&memory, wanted.rank, std::to_array(wanted.index)};
}

void checker::note_use(watched_memory& memory, const access& wanted) {
  if (names_ == nullptr) return;
  const std::size_t size = wanted.element_size;
  const std::byte* const address = wanted.data + wanted.element * static_cast<index_t>(size);
  if (!memory.may_change) return check_written(memory, address, wanted);

  // Indices may use different members of one struct, so a struct has a cell for each byte.
  const int shift = wanted.scalar ? std::countr_zero(size) : 0;
  cell& slot = memory.history->cells(shift)[(address - memory.start) >> shift];
  if (slot.open != 0) {
    ++open_[slot.time].plain_uses;
    return;
  }
  if (memory.history->blank != unwritten::none) check_written(memory, address, wanted);
  if (!wanted.scalar) memory.struct_size = std::max(memory.struct_size, size);
  if (saved_.size() < saved_bytes_ + size) saved_.resize(2 * (saved_bytes_ + size));
  with_known_size(size, [&](auto bytes) { std::memcpy(&saved_[saved_bytes_], address, bytes); });
  // Field by field: copying a whole record that was only just written stalls the processor.
  open_element& element = open_.emplace_back();
  element.name.memory = &memory;
  element.name.rank = wanted.rank;
  element.name.index[0] = wanted.index[0];
  for (int axis = 1; axis < wanted.rank && axis < max_rank; ++axis) element.name.index[axis] = wanted.index[axis];
  element.address = address;
  element.size = size;
  element.saved_at = saved_bytes_;
  element.slot = &slot;
  element.earlier = slot;
  element.scalar = wanted.scalar;
  saved_bytes_ += size;
  slot = {1, 0, 0, 0, open_.size() - 1};
}

void checker::check_written(watched_memory& memory, const std::byte* address, const access& wanted) {
  // With a handle that can write, settle_element() decides.
  if (wanted.writable && memory.may_change) return;
  const bool is_blank =
      memory.history->blank == unwritten::all ||
      (wanted.element_size >= telling_size && holds(address, wanted.element_size, memory.blank_value()));
  if (is_blank) report_unwritten(name_of(memory, wanted), order.stamp(0, 0));
}

void checker::note_atomic(const std::byte* address, std::size_t bytes) {
  order.note_atomic();
  const auto claim = [&](const cell& slot) {
    if (slot.open == 0) return false;
    open_element& element = open_[slot.time];
    if (address >= element.address + element.size) return false;
    --element.plain_uses;
    return element.atomic = true;
  };
  const auto look_in = [&](watched_memory& memory) {
    if (!memory.contains(address)) return;
    memory.had_atomic = true;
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
}

void checker::settle() {
  for (const open_element& element : open_) *element.slot = element.earlier;
  try {
    for (const open_element& element : open_) settle_element(element);
  } catch (...) {
    open_.clear();
    throw;
  }
  open_.clear();
  saved_bytes_ = 0;
  for (watched_memory* const memory : shared) settle_exposed(*memory);
}

void checker::settle_element(const open_element& element) {
  const watched_memory& memory = *element.name.memory;
  const std::byte* const before = &saved_[element.saved_at];
  const bool changed =
      with_known_size(element.size, [&](auto bytes) { return std::memcmp(before, element.address, bytes) != 0; });
  const unsigned writes = element.atomic ? atomic_write : plain_write;
  if (element.scalar) {
    record(*element.slot, (changed ? writes : 0) | (element.plain_uses > 0 ? unsigned{plain_read} : 0), element.name);
  } else if (changed) {
    for (std::size_t byte = 0; byte < element.size; ++byte) {
      if (before[byte] != element.address[byte]) record(element.slot[byte], writes, element.name);
    }
  }

  if (element.size < telling_size) return;
  const auto as_suspect = [&] { return suspect{element.name, element.address, element.size, order.stamp(0, 0)}; };
  if (changed) {
    const bool may_leak = !shared.empty() && !memory.is_shared && leaks_.empty();
    if (may_leak && holds(element.address, element.size, filler::shared)) leaks_.push_back(as_suspect());
  } else if (memory.history->blank != unwritten::none && suspects_.size() < most_suspects &&
             holds(element.address, element.size, memory.blank_value())) {
    suspects_.push_back(as_suspect());
  }
}

void checker::settle_exposed(watched_memory& memory) {
  const unsigned writes = std::exchange(memory.had_atomic, false) ? atomic_write : plain_write;
  const std::size_t size = memory.before.size();
  std::byte* const before = memory.before.data();
  if (size == 0 || std::memcmp(before, memory.start, size) == 0) return;
  cell* const cells = memory.history->cells(0);
  for (std::size_t first = 0; first < size; first += compared_at_once) {
    const std::size_t last = std::min(first + compared_at_once, size);
    if (std::memcmp(before + first, memory.start + first, last - first) == 0) continue;
    for (std::size_t byte = first; byte < last; ++byte) {
      if (before[byte] == memory.start[byte]) continue;
      before[byte] = memory.start[byte];
      record(cells[byte], writes, {&memory, 0, {static_cast<index_t>(byte)}});
    }
  }
}

void checker::record(cell& slot, unsigned uses, const element_name& name) {
  using enum timeline::relation;
  const cell other = slot;
  timeline::relation relation = order.relation_to(other);
  // That was the previous block's shared memory.
  if (relation == other_group && name.memory->is_shared) relation = settled;

  if (relation == other_group || relation == other_thread) {
    const unsigned theirs = relation == other_group ? other.block_uses : other.uses;
    if (conflict(theirs, uses)) report_race(name, other, uses, relation == other_thread);
    // They are alike, and the older one is the likelier to race with what comes next.
    if (theirs != 0) return;
  }
  const bool continues = relation != settled && relation != other_group;
  slot = order.stamp(uses | (relation == same_thread ? other.uses : 0), uses | (continues ? other.block_uses : 0));
}

void checker::judge_unwritten(bool shared_only) {
  std::erase_if(suspects_, [&](const suspect& each) {
    const watched_memory& memory = *each.name.memory;
    if (!holds(each.address, each.size, memory.blank_value())) return true;
    if (memory.is_shared || !shared_only) report_unwritten(each.name, each.user);
    return false;
  });
  if (!leaks_.empty()) report_leak(leaks_.front());
}

}  // namespace sim

void note_atomic(const void* address, std::size_t bytes) {
  if (sim::running_checker != nullptr) sim::running_checker->note_atomic(static_cast<const std::byte*>(address), bytes);
}

}  // namespace par::detail
