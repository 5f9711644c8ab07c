// The library's side of a par::vector: the part that does not depend on the element type.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/member_tag.hpp>
#include <par/detail/memory/storage.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace par::detail {

/// It lies just before a vector's first element.
struct vector_header {
  /// The allocation that tracks the elements' copies on devices. A vector gets one when a loop or a view first uses
  /// it, and loses it when its size changes. Until then it costs what a std::vector does. In a graph of objects, a
  /// `graph_vector` takes the allocation's place.
  std::atomic<control*> owner;
  std::uint64_t capacity : 63;
  std::uint64_t has_own_pages : 1;
};

/// The state of a vector whose elements the host cannot simply index. The value is no address and an unlikely member,
/// so a CPU loop can be told that no word of its object has it.
inline constexpr std::uintptr_t indirect = 0xF1E2'D3C4'B5A6'9781;

/// A launch binds the vectors in its image of an object:
///
///                        data               state                   tag
///   unbound              host's address     `indirect`              see member_tag.hpp
///   CPU                  host's address     0                       0
///   GPU                  device's address   0, or `irregular`       0
///   simulator            device's address   `indirect`              the checker's control
///   in a nested vector   device's address   `indirect`              0
struct vector_words {
  std::byte* data;
  std::uintptr_t state;
  std::uint64_t tag;
  std::size_t size;

  vector_header& header() const { return reinterpret_cast<vector_header*>(data)[-1]; }
  std::size_t capacity() const { return data != nullptr ? header().capacity : 0; }
  control* owner() const { return data != nullptr ? header().owner.load(std::memory_order_acquire) : nullptr; }
};
static_assert(offsetof(vector_words, tag) == tag_offset);

/// Room for that many elements of the tag's type, behind a header.
std::byte* allocate_elements(member_tag type, std::size_t capacity);
void free_elements(member_tag type, std::byte* data) noexcept;

/// The allocation of a vector that is unbound and not empty. It makes one if there is none.
control* track(const vector_words& whole);
/// Whom the host asks before it touches the elements, given the words of a vector that is `indirect`.
control* control_of(std::byte* data, std::uint64_t tag, std::size_t size);

/// Before a change of size: throws inside a body, and otherwise ends the allocation. Any view of it then refuses to
/// be used.
void untrack(const vector_words& whole, bool keeps_values);
/// For a vector that is ending. True if a view or a recording has taken over its elements, and will free them.
bool abandon(const vector_words& whole) noexcept;
/// Before two vectors trade elements: fails inside a body, and tells a recording.
void note_exchange(const vector_words& one, const vector_words& other, bool one_is_new) noexcept;

/// Gives an empty vector that many zeros, which each side makes for itself when it first needs them.
void start_as_zeros(vector_words& whole, std::size_t size);
/// Whether only a device has the elements' latest values.
bool is_only_on_device(const vector_words& whole);
/// Gives `to` `size` elements on the device that has those of `from`: the first `kept` of them, and then copies of
/// `filler`. The two may be one vector.
void rebuild_on_device(vector_words& to, const vector_words& from, std::size_t kept, std::size_t size,
                       const void* filler);

[[noreturn]] void refuse_vector_index(index_t index, std::size_t size);

}  // namespace par::detail
