#include "launch/binding.hpp"

#include "memory/allocation.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include <par/detail/memory/member_tag.hpp>

namespace par::detail {
namespace {

use describe_use(reference handle, const layout& shape) {
  const auto element_size = static_cast<index_t>(shape.element_size);
  index_t lowest = 0, highest = 0, elements = 1;
  bool regular = shape.stride[shape.rank - 1] == 1 && handle.offset() % wide_bytes == 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    const index_t step = shape.stride[axis] * element_size;
    (step < 0 ? lowest : highest) += (shape.extent[axis] - 1) * step;
    elements *= shape.extent[axis];
    if (axis + 1 < shape.rank) regular &= step % static_cast<index_t>(wide_bytes) == 0;
  }
  const std::size_t offset = handle.offset();
  const bool is_empty = elements == 0;
  return {.array = allocation_of(handle),
          .offset = static_cast<std::ptrdiff_t>(offset),
          .begin = is_empty ? 0 : offset + static_cast<std::size_t>(lowest),
          .end = is_empty ? 0 : offset + static_cast<std::size_t>(highest + element_size),
          .element_size = shape.element_size,
          .position = SIZE_MAX,
          .handle_bytes = 0,
          .writes = shape.writable,
          .regular = regular,
          .aligned = (offset & (shape.element_alignment - 1)) == 0,
          .pointer_free = shape.pointer_free,
          .rows = shape.extent[0],
          .pitch = shape.stride[0] * element_size,
          .lead = -lowest,
          .has_gaps = elements * element_size != highest - lowest + element_size};
}

}  // namespace

row_layout rows_of(const use& whole) {
  const auto span = static_cast<index_t>(whole.end - whole.begin);
  const index_t pitch = whole.rows > 1 ? whole.pitch : span, row_bytes = span - (whole.rows - 1) * pitch;
  if (span == 0 || row_bytes > pitch) return {0, 0, 0};
  return {static_cast<std::size_t>(whole.rows), static_cast<std::size_t>(row_bytes), static_cast<std::size_t>(pitch)};
}

void closure_buffer::copy(const closure_type& type, const void* from) {
  clear();
  const std::size_t alignment = std::max(type.alignment, word_bytes);
  const std::size_t whole_words = (type.size + word_bytes - 1) / word_bytes * word_bytes;
  if (room_.size() < whole_words + alignment) room_.resize(whole_words + alignment);
  void* start = room_.data();
  std::size_t room = room_.size();
  start_ = static_cast<std::byte*>(std::align(alignment, whole_words, start, room));
  std::memset(start_, 0, whole_words);
  type.copy(start_, from);
  live_ = &type;
}

void closure_buffer::clear() noexcept {
  if (live_ != nullptr) std::exchange(live_, nullptr)->destroy(start_);
}

bool holds_twice(const closure_type& type, const void* closure, reference handle, const layout& shape) {
  const body_type body{type, nullptr, nullptr, nullptr, nullptr};
  const task what{&body, closure, {}};
  binding found;
  found.find(what);
  const use sought = describe_use(handle, shape);
  return std::ranges::count_if(found.uses(), [&](const use& each) {
           if (each.array == sought.array) return each.begin < sought.end && sought.begin < each.end;
           // Only borrowed memory can be another allocation's too.
           const bool may_alias = sought.array != nullptr && (each.array->is_borrowed() || sought.array->is_borrowed());
           return may_alias && share_memory({nullptr, each.array}, handle);
         }) > 1;
}

void binding::only_read(const word_set& words) {
  for (use& each : uses_) each.writes &= !words.has(each.position);
}

word_set binding::handle_words() const {
  word_set words;
  for (const use& each : uses_) words.add(each.position, each.handle_bytes);
  return words;
}

bool binding::overwrites(const allocation& array) const {
  if (serves_part_) return false;
  if (&array == what_->overwritten) {
    return what_->overwritten_bytes == array.bytes() && std::ranges::count(uses_, &array, &use::array) == 1;
  }
  return has_promises_ && std::ranges::all_of(uses_, [&](const use& each) {
           return each.array != &array || (each.promised.overwrites != 0 && each.end - each.begin == array.bytes());
         });
}

void binding::find(const task& what, const body_usage* usage) {
  what_ = &what;
  uses_.clear();
  places_.clear();
  roots_.clear();
  pointer_places_.clear();
  graph_ = nullptr;
  binding_ = has_promises_ = serves_part_ = false;
  copy_closure();
  binding_ = true;
  binds_in_place_ = places_.size() == uses_.size() && std::ranges::count(pointer_places_, nullptr) == 0;
  if (usage != nullptr) drop_unused(*usage);
  reaches_graph_ = !roots_.empty();
  if (what.body->closure.object_count == 0) return objects_.clear();
  objects_.take(what.body->closure, copy_.get(), usage,
                [&](const object_member& member, std::size_t position, bool is_const) {
                  use& found = uses_.emplace_back(describe_use(member.to, member.shape));
                  found.position = position;
                  found.handle_bytes = member.shape.handle_size;
                  if (!member.is_vector) return;
                  found.is_member = true;
                  found.is_const_member = is_const;
                  found.writes = usage != nullptr ? usage->may_use(position + tag_offset) : !is_const;
                });
  objects_.list_roots(roots_);
  reaches_graph_ = std::ranges::any_of(
      roots_, [](const graph_root& each) { return each.pointer.object != nullptr || each.vector.size > 0; });
}

void binding::attach(const object_graph& graph) {
  graph_ = &graph;
  constexpr std::size_t part_bytes = 64;
  const auto count = static_cast<index_t>(graph.memory().bytes() / part_bytes);
  uses_.push_back(describe_use({nullptr, &graph.memory()},
                               {1, {count}, {1}, part_bytes, word_bytes, 0, graph.has_elements(), true}));
  objects_.bind_roots(std::span(roots_).subspan(pointer_places_.size()));
}

void binding::drop_unused(const body_usage& usage) {
  // Only a GPU has a usage, and it never reads nvcc's copy on the heap.
  std::erase_if(uses_, [&](const use& each) { return each.handle_bytes == 0 || !usage.may_use(each.position); });
  places_.clear();
  for (const use& each : uses_) places_.push_back(reinterpret_cast<reference*>(copy_.get() + each.position));
  binds_in_place_ = true;
}

std::byte* binding::bind(bool is_checked) {
  next_use_ = next_root_ = 0;
  if (binds_in_place_) {
    for (pointer_words* const pointer : pointer_places_)
      pointer != nullptr ? add(*pointer) : static_cast<void>(++next_root_);
    for (reference* const handle : places_) try_bind(*handle);
  } else {
    copy_closure();
  }
  if (objects_.empty()) return copy_.get();
  objects_.bind(copy_.get(), is_checked, [this] {
    const use& planned = uses_[next_use_++];
    return reference{planned.address, planned.owner};
  });
  return copy_.get();
}

void binding::copy_closure() {
  const value_scope<collector*> collecting(mode.collecting, this);
  copy_.copy(what_->body->closure, what_->closure);
}

bool binding::try_bind(reference& copy) noexcept {
  if (!binding_) return false;
  const use& planned = uses_[next_use_++];
  copy = {planned.address, planned.owner};
  return true;
}

void binding::add(reference& copy, const layout& shape) noexcept {
  use& found = uses_.emplace_back(describe_use(copy, shape));
  const auto position = reinterpret_cast<std::uintptr_t>(&copy) - reinterpret_cast<std::uintptr_t>(copy_.get());
  if (position < what_->body->closure.size) {
    places_.push_back(&copy);
    found.position = position;
    found.handle_bytes = shape.handle_size;
  }
  copy = {};
}

void binding::add(pointer_words& copy) noexcept {
  if (!binding_) {
    const auto position = reinterpret_cast<std::uintptr_t>(&copy) - reinterpret_cast<std::uintptr_t>(copy_.get());
    roots_.push_back({.pointer = copy});
    pointer_places_.push_back(position < what_->body->closure.size ? &copy : nullptr);
  } else if (graph_ != nullptr) {
    copy = {roots_[next_root_++].address, nullptr, 0};
  }
}

void binding::add(promises made) noexcept {
  if (binding_) return;
  // No one of several launches writes every element.
  if (mode.splits_call) made.overwrites = 0;
  uses_.back().promised = made;
  has_promises_ |= made.only_adds == 0;
}

}  // namespace par::detail
