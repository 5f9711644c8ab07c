// What copying, assigning and destroying a par::shared_ptr do, whatever it points to.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/shared_node.hpp>

namespace par::detail {

class counted_pointer {
 public:
  /// With `has_count`, it takes over a count that the caller holds.
  PAR_FN PAR_DETAIL_INLINE counted_pointer(const volatile void* object, shared_node* node,
                                           [[maybe_unused]] bool has_count = false) noexcept
      : words_{const_cast<void*>(object), node, 0} {
#if !PAR_DETAIL_DEVICE_PASS
    if (has_count || !is_local_of_body(this)) own_node(words_, has_count);
#endif
  }

  // On a GPU a pointer is plain bytes, which lets the device pass check that a whole body is.
#if !PAR_DETAIL_DEVICE_PASS
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE counted_pointer(const counted_pointer& other) noexcept
      : counted_pointer(other.words_.object, other.words_.node) {}
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE counted_pointer(counted_pointer&& other) noexcept
      : counted_pointer(other.words_.object, other.words_.node, other.can_give_count()) {
    if (other.can_give_count()) other.words_.object = other.words_.node = nullptr;
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): assign_pointer counts before it releases
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE counted_pointer& operator=(const counted_pointer& other) {
    if (words_.tag != 0) return assign_pointer(words_, other.words_.object, other.words_.node), *this;
    words_.object = other.words_.object;
    words_.node = other.words_.node;
    return *this;
  }
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE counted_pointer& operator=(counted_pointer&& other) noexcept {
    // The assignment may destroy the object that holds `other`.
    const counted_pointer taken(static_cast<counted_pointer&&>(other));
    return *this = taken;
  }

  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE ~counted_pointer() {
    if (words_.tag == 0) return;
    clear_tag(words_.tag);
    if (words_.node != nullptr) release_node(*words_.node);
  }
#endif

  /// For comparing and converting.
  PAR_FN PAR_DETAIL_INLINE void* address() const noexcept { return words_.object; }
  PAR_FN PAR_DETAIL_INLINE shared_node* node() const noexcept { return words_.node; }

  /// For a use of the object, which tells its graphs that this thread may be changing it.
  PAR_FN PAR_DETAIL_INLINE void* use() const noexcept {
#if !PAR_DETAIL_DEVICE_PASS
    shared_node* const node = words_.node;
    if (!mode.in_host_body && node != nullptr && node->is_watched.load(std::memory_order_relaxed)) note_touch(*node);
#endif
    return words_.object;
  }

 private:
  /// In a body a move is a copy, as it is on a GPU.
  PAR_DETAIL_INLINE bool can_give_count() const {
    return !mode.in_host_body && !is_simulating() && mode.collecting == nullptr && words_.tag != 0;
  }

  pointer_words words_;
};

}  // namespace par::detail
