// What par::vector calls.
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "device/thread_state.hpp"
#include "memory/allocation.hpp"
#include "memory/graph_vector.hpp"
#include "memory/members.hpp"
#include "memory/vector_owners.hpp"
#include "memory/watchers.hpp"
#include "os/os.hpp"

#include <par/detail/memory/vector_storage.hpp>

#include <algorithm>
#include <new>

namespace par::detail {
namespace {

/// The simulator can guard only elements that have pages of their own, and a process can have only so many mappings.
/// Nested vectors are counted apart, since their elements would use up the rest.
constexpr int most_guarded_vectors = 2048;
constinit std::atomic<int> guarded_vectors[2]{};

std::atomic<int>& guarded_count(member_tag type) { return guarded_vectors[type.is_nested()]; }

/// The bytes from the start of a block to its first element.
std::size_t lead_of(member_tag type, bool has_own_pages) {
  return has_own_pages ? os::page_bytes() : std::max(sizeof(vector_header), type.element_alignment());
}

/// Null unless an allocation owns the elements.
allocation* allocation_in(const vector_words& whole) { return allocation_of({nullptr, whole.owner()}); }

void leave_any_graph(const vector_words& whole, graph_vector::leaving why) {
  control* const owner = whole.owner();
  if (owner != nullptr && !owner->counted) static_cast<graph_vector*>(owner)->leave(why);
}

allocation_ptr make_allocation(const vector_words& whole, contents initial) {
  const member_tag type(whole.tag);
  const bool is_nested = type.is_nested();
  allocation_ptr made(
      new allocation(whole.size * type.element_size(), initial, is_nested ? memory::mirrored : memory::automatic));
  made->track_elements(whole.data, whole.header().has_own_pages != 0, is_nested ? type.element_size() : 0);
  return made;
}

void end_allocation(const vector_words& whole) noexcept {
  leave_any_graph(whole, graph_vector::leaving::without_values);
  if (whole.owner() == nullptr) return;
  const allocation_ptr ended(static_cast<allocation*>(whole.header().owner.exchange(nullptr)));
  const std::scoped_lock lock(ended->mutex);
  ended->retire();
}

void refuse_change_in_body() {
  if (!mode.in_host_body && !is_simulating()) return;
  throw body_fault(
      "par: a body makes, copies or resizes a par::vector, which a GPU cannot do. Give it its size before the loop, "
      "take it by reference, or collect items with par::append_to");
}

}  // namespace

std::byte* allocate_elements(member_tag type, std::size_t capacity) {
  const bool has_own_pages = uses_simulator() && guarded_count(type) < most_guarded_vectors;
  const std::size_t lead = lead_of(type, has_own_pages), bytes = lead + capacity * type.element_size();
  void* block = nullptr;
  if (has_own_pages) {
    if (bytes <= os::memory_total()) block = os::map_zeroed(bytes);
  } else {
    block = lead > __STDCPP_DEFAULT_NEW_ALIGNMENT__ ? ::operator new(bytes, std::align_val_t{lead}, std::nothrow)
                                                    : ::operator new(bytes, std::nothrow);
  }
  if (block == nullptr) refuse_host_memory(bytes);
  if (has_own_pages) ++guarded_count(type);
  std::byte* const data = static_cast<std::byte*>(block) + lead;
  new (data - sizeof(vector_header)) vector_header{nullptr, capacity & INT64_MAX, has_own_pages};
  return data;
}

void free_elements(member_tag type, std::byte* data) noexcept {
  const vector_header& header = reinterpret_cast<vector_header*>(data)[-1];
  const std::size_t lead = lead_of(type, header.has_own_pages != 0);
  if (header.has_own_pages != 0) {
    --guarded_count(type);
    os::unmap(data - lead, lead + header.capacity * type.element_size());
  } else if (lead > __STDCPP_DEFAULT_NEW_ALIGNMENT__) {
    ::operator delete(data - lead, std::align_val_t{lead});
  } else {
    ::operator delete(data - lead);
  }
}

control* track(const vector_words& whole) {
  if (is_simulating()) require_host_access("a use of a par::vector", hold_it_by_value);
  leave_any_graph(whole, graph_vector::leaving::with_values);
  control* known = whole.owner();
  if (known != nullptr) return known;
  // Several threads may use one const vector at once.
  allocation_ptr made = make_allocation(whole, contents::written);
  return whole.header().owner.compare_exchange_strong(known, made.get()) ? made.release() : known;
}

control* control_of(std::byte* data, std::uint64_t tag, std::size_t size) {
  if (size == 0) refuse_vector_index(0, 0);
  if (!member_tag(tag).is_set()) return tag != 0 ? reinterpret_cast<control*>(tag) : watcher_of(data);
  const vector_words whole{data, indirect, tag, size};
  control* const known = is_simulating() ? nullptr : whole.owner();
  return known != nullptr ? known : track(whole);
}

void untrack(const vector_words& whole, bool keeps_values) {
  refuse_change_in_body();
  // A replay would not repeat it.
  require_host_access("making or resizing a par::vector");
  if (keeps_values) leave_any_graph(whole, graph_vector::leaving::with_values);
  if (allocation* const tracked = keeps_values ? allocation_in(whole) : nullptr) tracked->bring_to_host();
  end_allocation(whole);
}

void take_for_packing(const vector_words& inner, bool loop_writes, std::span<allocation* const> others) {
  leave_any_graph(inner, graph_vector::leaving::with_values);
  allocation* const tracked = allocation_in(inner);
  if (tracked == nullptr) return;
  if (std::ranges::count(others, tracked) > 0 || !tracked->has_one_handle()) {
    throw error(
        "par: a loop reaches a par::vector through another vector or a shared pointer, while that inner one is also an "
        "argument, or has a view or a recording. Reach it in one way, or let the view end first");
  }
  loop_writes ? untrack(inner, true) : tracked->bring_to_host();
}

bool holds_pointers(const vector_words& nested) {
  const member_tag type(nested.tag);
  if (!type.is_nested() || nested.size == 0) return false;
  if (type.kind() == member_kind::pointer_vector) return true;
  // An allocation that is shut has been packed, which shows that it has none.
  if (const allocation* const tracked = allocation_in(nested); tracked != nullptr && tracked->writable == nullptr)
    return false;
  constexpr std::size_t sample_bytes = 1024;
  bool has_one = false;
  for_each_member(nested.data, std::min(bytes_of(nested), std::max(sample_bytes, type.element_size())),
                  [&](const tagged_member& each) {
                    has_one = has_one || each.is_pointer() || each.tag.kind() == member_kind::pointer_vector ||
                              (each.tag.is_vector() && holds_pointers(each.vector()));
                  });
  return has_one;
}

bool abandon(const vector_words& whole) noexcept {
  const member_tag type(whole.tag);
  leave_any_graph(whole, graph_vector::leaving::for_good);
  allocation* const tracked = allocation_in(whole);
  if (tracked == nullptr) return false;
  // Only the vector can destroy nested elements.
  if (tracked->has_one_handle() || type.is_nested()) return end_allocation(whole), false;
  tracked->keep({whole.data, [type](std::byte* data) { free_elements(type, data); }});
  tracked->release();
  return true;
}

void note_exchange(const vector_words& one, const vector_words& other, bool one_is_new) noexcept {
  refuse_change_in_body();
  const auto reference_to = [](const vector_words& of) {
    return reference{nullptr, of.size > 0 ? track(of) : nullptr};
  };
  if (one_is_new) note_birth(&one);
  note_reassignment(&one, reference_to(one), reference_to(other));
  note_reassignment(&other, reference_to(other), reference_to(one));
}

void start_as_zeros(vector_words& whole, std::size_t size) {
  whole.header().owner = make_allocation({whole.data, indirect, whole.tag, size}, contents::zero).release();
  whole.size = size;
}

bool is_only_on_device(const vector_words& whole) {
  refuse_change_in_body();
  return whole.owner() != nullptr && !is_on_host({nullptr, whole.owner()});
}

void rebuild_on_device(vector_words& to, const vector_words& from, std::size_t kept, std::size_t size,
                       const void* filler) {
  const member_tag type(to.tag);
  // Another thread may evict either allocation, so the old one has to let go of the block before the new one is
  // unlocked.
  if (&to != &from) end_allocation(to), to.size = 0;
  vector_words next{to.data, indirect, to.tag, size};
  allocation_ptr made;
  if (size > 0) {
    checked_bytes(erase_rank(ndrange(size)), type.element_size());
    if (size > to.capacity()) next.data = allocate_elements(type, std::max(size, &to == &from ? 2 * to.size : 0));
    try {
      made = make_allocation(next, contents::undefined);
      const std::scoped_lock lock(made->mutex, allocation_in(from)->mutex);
      made->start_beside(*allocation_in(from), kept * type.element_size(),
                         {static_cast<const std::byte*>(filler), filler != nullptr ? type.element_size() : 0});
      if (&to == &from) allocation_in(from)->retire();
    } catch (...) {
      made.reset();
      if (next.data != to.data) free_elements(type, next.data);
      throw;
    }
  }
  end_allocation(to);
  if (next.data != to.data && to.data != nullptr) free_elements(type, to.data);
  to = next;
  if (made) to.header().owner = made.release();
}

void refuse_vector_index(index_t index, std::size_t size) {
  const auto extent = static_cast<index_t>(size);
  fail(bounds_text("a vector", {&extent, 1}, 0, index));
}

}  // namespace par::detail
