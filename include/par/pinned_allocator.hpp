// Host memory that a GPU copies at the full rate of its link.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace par {
namespace detail {

void* allocate_pinned(std::size_t bytes);
void free_pinned(void* block, std::size_t bytes) noexcept;

}  // namespace detail

/// For `std::vector`. The memory is pinned when it first moves to or from a GPU, and is ordinary memory until then.
template <class T>
struct pinned_allocator {
  using value_type = T;

  pinned_allocator() = default;
  template <class U>
  pinned_allocator(const pinned_allocator<U>& /*other*/) noexcept {}

  [[nodiscard]] T* allocate(std::size_t count) {
    static_assert(alignof(T) <= 256, "par: pinned elements can be aligned to 256 bytes at most");
    if (count > PTRDIFF_MAX / sizeof(T)) throw std::bad_array_new_length();
    return static_cast<T*>(detail::allocate_pinned(count * sizeof(T)));
  }
  void deallocate(T* block, std::size_t count) noexcept { detail::free_pinned(block, count * sizeof(T)); }

  friend bool operator==(const pinned_allocator&, const pinned_allocator&) = default;
};

}  // namespace par
