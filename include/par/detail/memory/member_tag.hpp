// How a launch finds the vectors, arrays, views and shared pointers inside an object that it cannot copy. Each holds a
// tag: a hash of the tag's own address, and a description of its type. A destructor clears the tag, and a copy of its
// bytes lies at another address, so stale bytes never pass for a member.
#pragma once

#include <par/config.hpp>
#include <par/element.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace par::detail {

enum class member_kind : std::uint8_t {
  array,
  view,
  pointer,
  vector,
  /// A vector whose elements may hold vectors or shared pointers.
  nested_vector,
  /// A vector of shared pointers.
  pointer_vector
};

template <class T>
inline constexpr bool is_shared_pointer = false;

template <class T>
inline constexpr member_kind vector_kind = is_shared_pointer<T> ? member_kind::pointer_vector
                                           : element<T>         ? member_kind::vector
                                                                : member_kind::nested_vector;

/// Every tagged type starts with two words for its elements, and then has its tag. Any extents follow.
inline constexpr std::size_t tag_offset = 2 * sizeof(void*);

class member_tag {
 public:
  /// Larger elements get the size 0.
  static constexpr std::size_t largest_element = (std::size_t{1} << 18) - 1;

  template <class T>
  static constexpr std::uint64_t type_bits(member_kind kind, int rank) {
    return (sizeof(T) <= largest_element ? sizeof(T) : 0) << 11 | unsigned{std::countr_zero(alignof(T))} << 7 |
           static_cast<unsigned>(rank - 1) << 5 | static_cast<unsigned>(kind) << 2 | (std::is_const_v<T> ? 0U : 2U) |
           (pointer_free<std::remove_const_t<T>> ? 1U : 0U);
  }

  /// The tag that is to lie at `place`. Its top bit is set, so it is no address.
  static std::uint64_t at(const void* place, std::uint64_t type) {
    return (reinterpret_cast<std::uintptr_t>(place) * 0x9E37'79B9'7F4A'7C15 & ~type_mask) | top_bit | type;
  }

  explicit member_tag(std::uint64_t bits) : bits_(bits) {}

  bool belongs_at(const void* place) const { return (bits_ & ~type_mask) == at(place, 0); }
  /// False in a bound vector, where the word holds something else.
  bool is_set() const { return (bits_ & top_bit) != 0; }

  std::uint64_t type() const { return bits_ & type_mask; }
  std::size_t element_size() const { return type() >> 11; }
  std::size_t element_alignment() const { return std::size_t{1} << (bits_ >> 7 & 15); }
  int rank() const { return static_cast<int>(bits_ >> 5 & 3) + 1; }
  member_kind kind() const { return static_cast<member_kind>(bits_ >> 2 & 7); }
  bool is_vector() const { return kind() >= member_kind::vector; }
  bool is_nested() const { return kind() >= member_kind::nested_vector; }
  bool is_writable() const { return (bits_ & 2) != 0; }
  bool is_pointer_free() const { return (bits_ & 1) != 0; }

 private:
  static constexpr std::uint64_t type_mask = (1 << 29) - 1, top_bit = std::uint64_t{1} << 63;

  std::uint64_t bits_;
};

/// A plain store would be dropped from a destructor.
PAR_DETAIL_INLINE void clear_tag(std::uint64_t& tag) { *static_cast<volatile std::uint64_t*>(&tag) = 0; }

}  // namespace par::detail
