#include "sim/checker.hpp"

#include "base/aligned_room.hpp"
#include "base/assertion.hpp"
#include "base/body_allocations.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

namespace par::detail::sim {
namespace {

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

checker::scope::scope(checker& checks, const thread_names& names) : checks_(checks) {
  checks.names_ = &names;
  checks.order.begin_phase();
  for (watched_memory& array : checks.arrays) {
    if (array.may_change && array.history->blank == unwritten::all) array.history->blank = unwritten::some;
  }
  running = &checks;
}

checker::scope::~scope() {
  checks_.trials.end_launch();
  for (const open_element& element : checks_.open_) *element.slot = element.earlier;
  checks_.open_.clear();
  checks_.suspects_.clear();
  checks_.leaks_.clear();
  checks_.shared.clear();
  checks_.names_ = nullptr;
  checks_.members = nullptr;
  running = nullptr;
}

void checker::begin_block(int warp_size) {
  order.begin_block(warp_size);
  readers_outside_.clear();
}

void checker::pass_barrier() {
  order.pass_barrier();
  readers_in_block_.clear();
}

void checker::resume(int thread) {
  order.switch_to(thread);
  has_allocated = false;
}

void checker::note_mistake(std::string message) {
  if (!mistake) mistake = std::move(message);
}

checker::element_name checker::name_of(watched_memory& memory, const access& wanted) {
  return {&memory, wanted.rank, std::to_array(wanted.index)};
}

void checker::note_use(watched_memory& memory, const access& wanted) {
  if (names_ == nullptr) return;
  const std::size_t size = wanted.element_size;
  const std::byte* const address = wanted.data + wanted.element * static_cast<index_t>(size);
  if (!memory.may_change) return check_written(memory, address, wanted);
  if (address == overwriting.stale_address()) overwrite_check::report_use(name_of(memory, wanted).text());

  // Indices may use different members of one struct, so a struct has a cell for each byte.
  const int shift = wanted.scalar ? std::countr_zero(size) : 0;
  cell& slot = memory.history->cells(shift)[(address - memory.start) >> shift];
  if (slot.open != 0) {
    open_element& known = open_[slot.time];
    ++known.plain_uses;
    if (members != nullptr)
      members->note_reuse({const_cast<std::byte*>(address), known.size}, &saved_[known.saved_at], known.scalar);
    return;
  }
  if (memory.history->blank != unwritten::none) check_written(memory, address, wanted);
  if (!wanted.scalar) {
    memory.struct_size = std::max(memory.struct_size, size);
    trials.try_members(memory, const_cast<std::byte*>(address), &slot, wanted);
  }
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
  element.mark_value_bits = wanted.mark_value_bits;
  saved_bytes_ += size;
  slot = {1, 0, 0, 0, open_.size() - 1};
}

void checker::check_written(watched_memory& memory, const std::byte* address, const access& wanted) {
  // With a handle that can write, settle_element() decides.
  if ((wanted.writable && memory.may_change) || trials.is_running()) return;
  const bool is_blank =
      memory.history->blank == unwritten::all ||
      (wanted.element_size >= telling_size && holds(address, wanted.element_size, memory.blank_value()));
  if (!is_blank) return;
  if (memory.may_change && trials.stores_filler(memory.blank_value())) return;
  report_unwritten(name_of(memory, wanted), order.stamp(0, 0));
}

bool checker::has_new_value(const open_element& element) const {
  if (element.mark_value_bits == nullptr) return false;
  const own_allocations of_the_checks;
  const aligned_room bits(1, element.size);
  element.mark_value_bits(bits.at(0));
  for (std::size_t byte = 0; byte < element.size; ++byte) {
    if (((saved_[element.saved_at + byte] ^ element.address[byte]) & bits.at(0)[byte]) != std::byte{}) return true;
  }
  return false;
}

std::optional<std::string> checker::first_change(bool any_byte) const {
  if (trials.is_running()) return {};
  for (const open_element& element : open_) {
    if (std::memcmp(&saved_[element.saved_at], element.address, element.size) == 0) continue;
    if (any_byte || element.scalar || has_new_value(element)) return element.name.text();
  }
  return {};
}

std::optional<std::string> checker::first_use(
    const std::function<bool(const std::byte*, std::size_t)>& is_sought) const {
  for (const open_element& element : open_) {
    if (is_sought(element.address, element.size)) return element.name.text();
  }
  return {};
}

void checker::settle() {
  if (trials.is_running()) trials.settle();
  if (has_allocated && !mistake) {
    note_mistake(
        "par: the body allocates memory, as new or a local std::vector does, and a GPU cannot use the host's heap. Use "
        "a std::array, or par::scratch" +
        position());
  }
  std::ranges::sort(atomics_, {}, [](std::span<const std::byte> each) { return each.data(); });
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
  atomics_.clear();
  has_allocated = false;
}

void checker::settle_element(const open_element& element) {
  watched_memory& memory = *element.name.memory;
  const std::byte* const before = &saved_[element.saved_at];
  const bool changed =
      with_known_size(element.size, [&](auto bytes) { return std::memcmp(before, element.address, bytes) != 0; });
  if (trials.is_running())
    return trials.note_element({element.address, element.size, element.scalar, element.mark_value_bits},
                               memory.is_shared, changed);
  if (element.scalar) {
    const unsigned writes = !changed ? 0U : element.atomic ? atomic_write : plain_write;
    record(*element.slot, writes | (element.plain_uses > 0 ? unsigned{plain_read} : 0), element.name);
  } else if (changed) {
    std::byte* const former = memory.history->former_bytes() + (element.address - memory.start);
    for (std::size_t byte = 0; byte < element.size; ++byte) {
      if (before[byte] == element.address[byte]) continue;
      former[byte] = before[byte];
      record_byte(element.slot[byte], element.address + byte, element.atomic, element.name);
    }
  }

  if (element.size < telling_size) return;
  const auto as_suspect = [&] { return suspect{element.name, element.address, element.size, order.stamp(0, 0)}; };
  if (changed) {
    // It has been written, and with the very value that stands for unwritten.
    if (!memory.is_shared && memory.history->blank != unwritten::none &&
        holds(element.address, element.size, filler::array)) {
      memory.history->blank = unwritten::none;
    }
    const bool may_leak = !shared.empty() && !memory.is_shared && leaks_.empty();
    if (may_leak && holds(element.address, element.size, filler::shared)) leaks_.push_back(as_suspect());
  } else if (memory.history->blank != unwritten::none && suspects_.size() < most_suspects &&
             holds(element.address, element.size, memory.blank_value())) {
    suspects_.push_back(as_suspect());
  }
}

void checker::settle_exposed(watched_memory& memory) {
  const std::size_t size = memory.before.size();
  std::byte* const before = memory.before.data();
  if (size == 0 || std::memcmp(before, memory.start, size) == 0) return;
  if (trials.is_running()) return;
  cell* const cells = memory.history->cells(0);
  const bool had_atomic = std::ranges::any_of(atomics_, [&](const auto& each) { return memory.contains(each.data()); });
  for (std::size_t first = 0; first < size; first += compared_at_once) {
    const std::size_t last = std::min(first + compared_at_once, size);
    if (std::memcmp(before + first, memory.start + first, last - first) == 0) continue;
    for (std::size_t byte = first; byte < last; ++byte) {
      if (before[byte] == memory.start[byte]) continue;
      before[byte] = memory.start[byte];
      record_byte(cells[byte], memory.start + byte, had_atomic, {&memory, 0, {static_cast<index_t>(byte)}});
    }
  }
}

void checker::record_byte(cell& slot, const std::byte* address, bool beside_atomic, const element_name& name) {
  if (!beside_atomic) return record(slot, plain_write, name);
  const auto after = std::ranges::upper_bound(atomics_, address, {}, [](const auto& each) { return each.data(); });
  const bool is_atomic = after != atomics_.begin() && address < std::prev(after)->data() + std::prev(after)->size();
  record(slot, is_atomic ? atomic_write : plain_beside_atomic, name);
}

void checker::record(cell& slot, unsigned uses, const element_name& name) {
  using enum timeline::relation;
  const cell other = slot;
  timeline::relation relation = order.relation_to(other);
  // That was the previous block's shared memory.
  if (name.memory->is_shared && !order.is_of_this_group(other)) relation = settled;
  const cell own = order.stamp(uses, uses);
  if (relation == settled) {
    slot = own;
    return;
  }
  // The commonest case: a loop's index reads what another has only read.
  if (uses == plain_read && other.block_uses == plain_read && relation == other_group && !order.may_hand_over()) return;

  const bool writes = (uses & (plain_write | atomic_write)) != 0;
  if (writes && order.is_in_kernel()) {
    const auto judge_reader = [&](cell reader) { judge(reader, uses, name, false); };
    readers_in_block_.take(slot, judge_reader);
    readers_outside_.take(slot, judge_reader);
  }
  if (relation == other_group || relation == other_thread) {
    judge(other, uses, name, true);
    const unsigned theirs = relation == other_group ? other.block_uses : other.uses;
    // They are alike. The older one is the likelier to race with what comes next, unless it has been handed on.
    if (theirs != 0 && !conflict(theirs, uses)) {
      if (relation == other_thread && uses == plain_read) readers_in_block_.add(slot, own);
      if (relation == other_thread || uses == 0 || !order.is_given(other)) return;
      readers_outside_.add(slot, other);
    }
  }
  const bool continues = relation != handed_over && relation != other_group;
  slot = order.stamp(uses | (relation == same_thread ? other.uses : 0), uses | (continues ? other.block_uses : 0));
}

void checker::judge(cell other, unsigned uses, const element_name& name, bool may_stop) {
  using enum timeline::relation;
  const timeline::relation relation = order.relation_to(other);
  if (relation != other_group && relation != other_thread) return;
  const unsigned theirs = relation == other_group ? other.block_uses : other.uses;
  if (!conflict(theirs, uses)) return;
  const bool beside_atomics = (theirs & uses & atomic_write) != 0 && ((theirs | uses) & plain_read) == 0;
  if (may_stop && !beside_atomics && !order.seems_ordered(other)) throw body_fault(race_text(name, other, uses));
  if (!mistake) note_mistake(race_text(name, other, uses) + position());
}

void checker::judge_unwritten(bool shared_only) {
  if (trials.is_running()) return;
  std::erase_if(suspects_, [&](const suspect& each) {
    watched_memory& memory = *each.name.memory;
    if (memory.history->blank == unwritten::none || !holds(each.address, each.size, memory.blank_value())) return true;
    if (!memory.is_shared && shared_only) return false;
    if (!trials.stores_filler(memory.blank_value())) report_unwritten(each.name, each.user);
    return true;
  });
  if (!leaks_.empty() && !trials.stores_filler(filler::shared)) report_leak(leaks_.front());
  leaks_.clear();
}

}  // namespace par::detail::sim
