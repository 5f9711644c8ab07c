// The scan that finds the tagged members among an object's bytes.
#pragma once

#include <par/detail/memory/shared_node.hpp>
#include <par/detail/memory/vector_storage.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace par::detail {

/// Systems map nothing below the first, and no processor has user addresses past the second.
constexpr bool could_be_address(std::uint64_t value) { return value >= 1U << 16 && value < std::uint64_t{1} << 57; }

template <class T>
T value_at(const std::byte* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof value);
  return value;
}

/// A vector, an array, a view or a shared pointer, `offset` bytes into its holder.
struct tagged_member {
  const std::byte* start;
  std::size_t offset;
  member_tag tag;

  bool is_pointer() const { return tag.kind() == member_kind::pointer; }
  /// The fewest bytes that it has.
  std::size_t bytes() const { return is_pointer() ? sizeof(pointer_words) : sizeof(vector_words); }
  const pointer_words& pointer() const { return *reinterpret_cast<const pointer_words*>(start); }
  const vector_words& vector() const { return *reinterpret_cast<const vector_words*>(start); }
};

template <class Visit>
void for_each_member(const std::byte* start, std::size_t bytes, const Visit& visit) {
  if (reinterpret_cast<std::uintptr_t>(start) % alignof(vector_words) != 0) return;
  for (std::size_t at = 0; at + sizeof(pointer_words) <= bytes; at += sizeof(void*)) {
    const tagged_member found{start + at, at, member_tag(value_at<std::uint64_t>(start + at + tag_offset))};
    if (!found.tag.belongs_at(start + at + tag_offset)) continue;
    visit(found);
    at += found.bytes() - sizeof(void*);
  }
}

inline std::size_t bytes_of(const vector_words& whole) { return whole.size * member_tag(whole.tag).element_size(); }

}  // namespace par::detail
