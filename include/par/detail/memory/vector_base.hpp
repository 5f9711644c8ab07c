// The members of par::vector that a body may use: all that reach its elements, and none that change its size.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/memory/vector_storage.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <type_traits>

namespace par::detail {

template <class T>
class vector_base {
 public:
  PAR_FN PAR_DETAIL_INLINE std::size_t size() const noexcept { return words_.size; }
  [[nodiscard]] PAR_FN PAR_DETAIL_INLINE bool empty() const noexcept { return words_.size == 0; }

  // On the host these make every element current there, and those that are not const count as writes.

  PAR_FN PAR_DETAIL_INLINE T& operator[](std::size_t i) { return element_at<T>(static_cast<index_t>(i)); }
  PAR_FN PAR_DETAIL_INLINE const T& operator[](std::size_t i) const {
    return element_at<const T>(static_cast<index_t>(i));
  }
  PAR_FN PAR_DETAIL_INLINE T& front() { return (*this)[0]; }
  PAR_FN PAR_DETAIL_INLINE const T& front() const { return (*this)[0]; }
  PAR_FN PAR_DETAIL_INLINE T& back() { return (*this)[size() - 1]; }
  PAR_FN PAR_DETAIL_INLINE const T& back() const { return (*this)[size() - 1]; }

  PAR_FN PAR_DETAIL_INLINE T* data() { return first_element<T>(); }
  PAR_FN PAR_DETAIL_INLINE const T* data() const { return first_element<const T>(); }
  PAR_FN PAR_DETAIL_INLINE T* begin() { return data(); }
  PAR_FN PAR_DETAIL_INLINE const T* begin() const { return data(); }
  PAR_FN PAR_DETAIL_INLINE const T* cbegin() const { return data(); }
  PAR_FN PAR_DETAIL_INLINE T* end() { return data() + size(); }
  PAR_FN PAR_DETAIL_INLINE const T* end() const { return data() + size(); }
  PAR_FN PAR_DETAIL_INLINE const T* cend() const { return end(); }

  /// A view keeps the elements alive, and refuses to be used once the vector has changed size.
  template <class U>
    requires viewable_as<T, U>
  PAR_FN PAR_DETAIL_INLINE operator view<U>() {
    return whole_view<U>();
  }
  template <std::same_as<const T> U>
  PAR_FN PAR_DETAIL_INLINE operator view<U>() const {
    return whole_view<U>();
  }

 protected:
  vector_base() noexcept {
    static_assert(sizeof(T) <= member_tag::largest_element && alignof(T) <= 256,
                  "par: a vector's elements can have 256 KiB, and be aligned to 256 bytes, at most");
    static_assert(!PAR_DETAIL_GPU_COMPILER || !std::is_same_v<T, long double>,
                  "par: a GPU has no long double, and would misread these elements; use double");
    words_.tag = member_tag::at(&words_.tag, member_tag::type_bits<T>(vector_kind<T>, 1));
  }
  /// For a constructor on a GPU.
  PAR_FN explicit vector_base(const vector_words& words) noexcept : words_(words) {}
  ~vector_base() { clear_tag(words_.tag); }

  /// The host's address, whatever is there now.
  T* raw() const { return reinterpret_cast<T*>(words_.data); }

  vector_words words_{nullptr, indirect, 0, 0};

 private:
  /// `Seen` is `T` or `const T`.
  template <class Seen>
  PAR_FN PAR_DETAIL_INLINE Seen& element_at(index_t i) const {
    if (checks_bounds && static_cast<std::size_t>(i) >= size()) [[unlikely]] {
#if PAR_DETAIL_DEVICE_PASS
      report_bounds(words_.data, per_axis<1>{{static_cast<index_t>(size())}}, 0, i);
      end_own_thread();
      return spare_element<Seen>();
#else
      refuse_vector_index(i, size());
#endif
    }
#if PAR_DETAIL_DEVICE_PASS
    return first_element<Seen>()[i];
#else
    if (is_open<Seen>()) [[likely]]
      return raw()[i];
    return reach_element<Seen>(checked_reference(), per_axis<1>{{i}}, {{static_cast<index_t>(size())}}, i)[i];
#endif
  }

  template <class Seen>
  PAR_FN PAR_DETAIL_INLINE Seen* first_element() const {
#if PAR_DETAIL_DEVICE_PASS
    // The probe of body_probe.hpp takes a use of the tag to mean that the body can write the elements.
    if constexpr (!std::is_const_v<Seen>) use_in_probe(words_.tag);
    void* const first = probed_address(words_.data);
    return static_cast<Seen*>(in_wide_kernel() ? __builtin_assume_aligned(first, wide_bytes) : first);
#else
    if (empty() || is_open<Seen>()) [[likely]]
      return raw();
    const reference to = checked_reference();
    return reinterpret_cast<Seen*>(to.owner->reach({to.data, !std::is_const_v<Seen>}));
#endif
  }

  template <class Seen>
  PAR_FN PAR_DETAIL_INLINE view<Seen> whole_view() const {
    const geometry<1, true> shape{{{static_cast<index_t>(size())}}, {{1}}};
#if !PAR_DETAIL_DEVICE_PASS
    if (words_.state == indirect && !empty() && !mode.in_host_body) {
      return {member_tag(words_.tag).is_set() ? reference{nullptr, track(words_)} : checked_reference(), shape};
    }
    if (empty()) return {};
#endif
    return {reference{reinterpret_cast<std::byte*>(const_cast<T*>(first_element<Seen>())), nullptr}, shape};
  }

  template <class Seen>
  PAR_DETAIL_INLINE bool is_open() const {
    if (words_.state != indirect) return true;
    if (mode.guard != nullptr) return false;
    const control* const owner = words_.header().owner.load(std::memory_order_acquire);
    return owner == nullptr ||
           (std::is_const_v<Seen> ? owner->readable : owner->writable).load(std::memory_order_acquire) != nullptr;
  }

  /// Passes values and not `this`, so that a loop can keep the vector in registers.
  PAR_DETAIL_INLINE reference checked_reference() const {
    return {member_tag(words_.tag).is_set() ? nullptr : words_.data, control_of(words_.data, words_.tag, words_.size)};
  }
};

}  // namespace par::detail
