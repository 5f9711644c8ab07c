// The library's side of a par::shared_ptr: the part that does not depend on the object's type.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/mode.hpp>
#include <par/detail/device/toolchain.hpp>
#include <par/detail/memory/member_tag.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace par::detail {

struct shared_node;

/// A kernel that one source file has compiled. Such lists are made before main, and only read after that.
struct listed_kernel {
  listed_kernel(const listed_kernel*& list, const gpu_toolchain& toolchain, const void* entry,
                int (*locate)(void**) = nullptr) noexcept
      : toolchain(&toolchain), entry(entry), locate(locate), next(list) {
    list = this;
  }

  const gpu_toolchain* toolchain;
  const void* entry;
  /// Finds its first argument on the current device. Returns the vendor's error code, or 0.
  int (*locate)(void** address);
  const listed_kernel* next;
};

/// One type of shared object.
struct class_info {
  std::size_t size, alignment;
  bool is_polymorphic, is_movable;
  /// The name of a function, which has the type's name in it.
  const char* (*name)();
  void (*destroy)(shared_node& node) noexcept;
  void (*free)(shared_node& node) noexcept;
  /// The instances of call_constructor, in graph_kernels.hpp.
  const listed_kernel* constructors = nullptr;
};

/// The control block of one shared object.
struct shared_node {
  /// All the shared pointers together count as one of the `weak`.
  std::atomic<std::uint32_t> strong{1}, weak{1};
  const class_info* type = nullptr;
  std::byte* object = nullptr;

  /// Its place in one of the graphs that hold it, and that graph's number. The graphs' lock guards both.
  std::uint32_t part = 0;
  std::uint8_t home = 0;
  /// How many graphs hold it.
  std::atomic<std::uint8_t> graphs{0};
  /// A graph has a copy, and wants to hear of the host's next access.
  std::atomic<bool> is_watched{false};
};

/// A launch binds the pointers in its closure, its images and its graph:
///
///                         object              node       tag
///   owning                host's address      the node   see member_tag.hpp
///   a CPU body's local    host's address      the node   0
///   GPU and simulator     device's address    null       0
struct pointer_words {
  void* object;
  shared_node* node;
  std::uint64_t tag;
};
static_assert(offsetof(pointer_words, tag) == tag_offset);

/// Whether that is a local variable of the running CPU body. The body's own graph keeps alive whatever such a pointer
/// can point to, so it needs no count. Every thread's stack is larger than the window, and a deeper local just counts.
PAR_DETAIL_INLINE bool is_local_of_body(const void* variable) {
  constexpr std::uintptr_t window = 256 << 10;
  return mode.body_stack - reinterpret_cast<std::uintptr_t>(variable) < window;
}

/// Makes a new pointer an owner, or reports it to the launch that is copying its closure. With `has_count`, it takes
/// over a count and adds none.
void own_node(pointer_words& fresh, bool has_count) noexcept;
/// For an owning pointer. Fails in a body, unless the body made it.
void assign_pointer(pointer_words& owner, void* object, shared_node* node);
void release_node(shared_node& node) noexcept;
void release_weak(shared_node& node) noexcept;
/// Adds a strong count, unless the object has ended.
bool try_retain(shared_node& node) noexcept;
/// The host is about to use an object that `is_watched`.
void note_touch(shared_node& node) noexcept;

/// Throws inside a body.
void check_make_shared();
[[noreturn]] void refuse_null_pointer();

}  // namespace par::detail

#define PAR_DETAIL_NULL_POINTER "a null par::shared_ptr is followed; test it first, as in if (pointer)"
