#include "launch/object_images.hpp"

#include "base/text.hpp"
#include "memory/vector_owners.hpp"

#include <par/detail/launch/object_argument.hpp>
#include <par/detail/launch/object_kernel.hpp>
#include <par/detail/memory/vector_storage.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <cstring>
#include <optional>

namespace par::detail {
namespace {

constexpr std::size_t least_member_bytes = sizeof(pointer_words);

/// The member that starts `offset` bytes into an object, if any. `copy` has the bytes of `object`. A recording
/// keeps a vector alive through its allocation, so for one that `is_frozen` no vector is a root.
std::optional<object_member> member_at(const std::byte* copy, const void* object, std::size_t offset,
                                       bool is_frozen = false) {
  const member_tag tag(value_at<std::uint64_t>(copy + offset + tag_offset));
  if (!tag.belongs_at(static_cast<const std::byte*>(object) + offset + tag_offset)) return {};
  const bool is_pointer = tag.kind() == member_kind::pointer;
  if (is_pointer || (!is_frozen && tag.is_nested() && holds_pointers(value_at<vector_words>(copy + offset)))) {
    object_member root{offset, {}, {}, !is_pointer, true};
    root.shape.handle_size = is_pointer ? sizeof(pointer_words) : sizeof(vector_words);
    return root;
  }
  if (tag.element_size() == 0) throw error("par: an array in an object can have elements of 256 KiB at most");
  const int rank = tag.rank();
  const bool is_view = tag.kind() == member_kind::view;
  object_member found{offset,
                      value_at<reference>(copy + offset),
                      {rank,
                       {},
                       {},
                       tag.element_size(),
                       tag.element_alignment(),
                       tag_offset + word_bytes * (1 + (is_view ? 2 : 1) * rank),
                       tag.is_writable(),
                       tag.is_pointer_free() && !tag.is_nested()},
                      tag.is_vector()};
  const std::byte* const extents = copy + offset + tag_offset + word_bytes;
  index_t packed = 1;
  for (int axis = rank - 1; axis >= 0; packed *= found.shape.extent[axis--]) {
    found.shape.extent[axis] = value_at<index_t>(extents + axis * word_bytes);
    found.shape.stride[axis] = is_view ? value_at<index_t>(extents + (rank + axis) * word_bytes) : packed;
  }
  if (found.is_vector) found.to = {nullptr, packed > 0 ? track(value_at<vector_words>(copy + offset)) : nullptr};
  // A handle that a body made may have an owner that is not an allocation.
  if (!found.is_vector && allocation_of(found.to) == nullptr) return {};
  return found;
}

template <class Found>
void find_members(const std::byte* copy, const object_slot& slot, const Found& found, bool is_frozen = false) {
  for (std::size_t at = 0; at + least_member_bytes <= slot.size; at += word_bytes) {
    if (const auto member = member_at(copy, slot.link->source, at, is_frozen)) found(*member);
  }
}

}  // namespace

std::vector<frozen_object> freeze_objects(const closure_type& type, void* closure) {
  std::vector<object_slot> slots(type.object_count);
  std::vector<frozen_object> all(slots.size());
  if (!slots.empty()) type.list_objects(closure, slots.data());
  for (std::size_t k = 0; k < slots.size(); ++k) {
    frozen_object& own = all[k];
    // A replay inside a recording brings objects that are frozen already.
    if (const frozen_object* const earlier = slots[k].link->frozen) {
      own = {earlier->bytes, earlier->members, {}, {}};
    } else {
      const auto* const source = static_cast<const std::byte*>(slots[k].link->source);
      own.bytes.assign(source, source + slots[k].size);
      find_members(source, slots[k], [&](const object_member& member) { own.members.push_back(member); }, true);
    }
    for (const object_member& member : own.members) {
      if (allocation* const array = allocation_of(member.to)) own.kept.push_back(array->try_retain());
      if (!member.is_root) continue;
      const auto pointer = value_at<pointer_words>(&own.bytes[member.offset]);
      own.kept_pointers.emplace_back(pointer.object, pointer.node);
    }
    *slots[k].link = {nullptr, own.bytes.data(), &own};
  }
  return all;
}

void object_images::copy_objects(const closure_type& type, std::byte* closure, const body_usage* usage) {
  slots_.resize(type.object_count);
  type.list_objects(closure, slots_.data());
  images_.clear();
  members_.clear();
  usage_ = usage;
  size_ = 0;
  for (const object_slot& slot : slots_) {
    if (slot.alignment > alignment) throw error("par: an object in std::ref can be aligned to 256 bytes at most");
    const auto position = [&](const void* part) {
      return static_cast<std::size_t>(static_cast<const std::byte*>(part) - closure);
    };
    images_.push_back({size_, slot.size, position(slot.link), slot.room != nullptr ? position(slot.room) : 0,
                       slot.link->frozen == nullptr ? slot.link->source : nullptr, slot.is_const});
    size_ += (slot.size + alignment - 1) / alignment * alignment;
  }
  if (blocks_.size() < size_ / alignment) blocks_.resize(size_ / alignment);

  for (std::size_t k = 0; k < slots_.size(); ++k) {
    const object_slot& slot = slots_[k];
    const image& own = images_[k];
    std::byte* const copy = bytes() + own.start;
    std::memcpy(copy, slot.link->source, slot.size);
    std::memset(copy + slot.size, 0, (0 - slot.size) % alignment);
    const auto add = [&](const object_member& member) {
      if (usage == nullptr || usage->may_use(own.position_of(member.offset))) members_.push_back({k, member});
    };
    if (slot.link->frozen != nullptr) {
      std::ranges::for_each(slot.link->frozen->members, add);
    } else if (usage == nullptr) {
      find_members(copy, slot, add);
    } else {
      usage->used.for_each([&](std::size_t position) {
        const std::size_t at = position - own.room_position;
        if (at >= slot.size || at + least_member_bytes > slot.size) return;
        if (const auto member = member_at(copy, slot.link->source, at)) add(*member);
      });
    }
  }
}

void object_images::bind_member(const bound_member& each, reference to, bool is_checked) {
  const auto owner = reinterpret_cast<std::uintptr_t>(to.owner);
  const bool has_watcher = is_checked && each.member.is_vector;
  const std::uintptr_t words[] = {reinterpret_cast<std::uintptr_t>(to.data), has_watcher ? indirect : owner,
                                  has_watcher ? owner : 0};
  std::memcpy(bytes() + images_[each.image].start + each.member.offset, words, sizeof words);
}

void object_images::list_roots(std::vector<graph_root>& roots) {
  for (const auto& [image, member] : members_) {
    if (!member.is_root) continue;
    const std::byte* const words = bytes() + images_[image].start + member.offset;
    roots.push_back(member.is_vector ? graph_root{.vector = value_at<vector_words>(words)}
                                     : graph_root{.pointer = value_at<pointer_words>(words)});
  }
}

void object_images::bind_roots(std::span<const graph_root> roots) {
  if (empty()) return;
  const graph_root* next = roots.data();
  for (const auto& [image, member] : members_) {
    if (!member.is_root) continue;
    const std::uintptr_t words[] = {reinterpret_cast<std::uintptr_t>(next++->address), member.is_vector ? indirect : 0,
                                    0};
    std::memcpy(bytes() + images_[image].start + member.offset, words, sizeof words);
  }
}

void object_images::link(std::byte* closure) { link_to(closure, bytes()); }

void object_images::link_to(std::byte* closure, std::byte* start) {
  for (const image& each : images_) {
    *reinterpret_cast<object_link*>(closure + each.link_position) = {start + each.start, nullptr, nullptr};
  }
}

void object_images::put_in_closure(std::byte* closure) {
  for (const image& each : images_) reinterpret_cast<object_link*>(closure + each.link_position)->image = nullptr;
  // The other words stay zero, so that the host's pointers among them do not cost the fast path.
  usage_->used.for_each([&](std::size_t position) {
    for (const image& each : images_) {
      const std::size_t at = position - each.room_position;
      if (at < each.size) std::memcpy(closure + position, bytes() + each.start + at, word_bytes);
    }
  });
}

void object_images::watch() {
  watched_.assign(blocks_.begin(), blocks_.begin() + static_cast<std::ptrdiff_t>(size_ / alignment));
}

bool object_images::is_in_member(std::size_t at) const {
  return std::ranges::any_of(members_, [&](const bound_member& each) {
    return at - (images_[each.image].start + each.member.offset) < each.member.shape.handle_size;
  });
}

bool object_images::have_changed(bool writes_back) {
  const auto* const before = reinterpret_cast<const std::byte*>(watched_.data());
  if (std::memcmp(before, bytes(), size_) == 0) return false;
  for (const image& each : images_) {
    for (std::size_t at = each.start; writes_back && each.source != nullptr && at < each.start + each.size; ++at) {
      if (before[at] == bytes()[at] || is_in_member(at)) continue;
      static_cast<std::byte*>(const_cast<void*>(each.source))[at - each.start] = bytes()[at];
    }
  }
  return true;
}

std::vector<std::byte*> object_images::possible_pointers() {
  std::vector<std::byte*> found;
  for (std::size_t at = 0; !empty() && at < size_; at += word_bytes) {
    if (could_be_address(value_at<std::uint64_t>(bytes() + at)) && !is_in_member(at)) found.push_back(bytes() + at);
  }
  return found;
}

std::string changed_object_text(const std::source_location& where) {
  return text("par: " PAR_DETAIL_CHANGED_OBJECT "\n  in the loop at ", place_text(where));
}

void refuse_part_of_object() {
  throw error(
      "par: std::ref names only the base of an object with virtual functions, and a loop would not get the rest. Pass "
      "it as its own type, or keep the loop's data in a member without virtual functions and pass that");
}

}  // namespace par::detail
