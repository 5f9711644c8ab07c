// A std::shared_ptr that a body can follow, on any device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/gpu/graph_kernels.hpp>
#include <par/detail/memory/counted_pointer.hpp>
#include <par/detail/memory/node_types.hpp>
#include <par/seeded.hpp>
#include <par/stack.hpp>

#include <compare>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace par {

template <class T>
class shared_ptr;
template <class T>
class weak_ptr;

namespace detail {

template <class T>
inline constexpr bool is_shared_pointer<shared_ptr<T>> = true;

template <class From, class To>
concept points_as = std::is_convertible_v<From*, To*>;

#if PAR_DETAIL_GPU_COMPILER
/// The kernel depends on `Node`, since nvcc refuses a file that names it and never instantiates it.
template <class Node>
static const listed_kernel constructor_in_this_file(
    class_of<Node>.constructors, this_toolchain,
    reinterpret_cast<const void*>(&call_constructor<std::conditional_t<sizeof(Node) != 0, gpu_constructor, void>>),
    locate_constructor<typename Node::object_type>);
#endif

/// Gives a new node its object. Every file that makes such objects gets the kernel for their virtual tables.
template <class Node, class T>
shared_node* start_node(Node* node, T* object) noexcept {
#if PAR_DETAIL_GPU_COMPILER
  if constexpr (std::is_polymorphic_v<T> && std::is_move_constructible_v<T>)
    static_cast<void>(&constructor_in_this_file<Node>);
#endif
  node->type = &class_of<Node>;
  node->object = reinterpret_cast<std::byte*>(object);
  return node;
}

}  // namespace detail

/// On the host it is the standard's. A body may test it, copy it, follow it and call virtual functions through it, and
/// writes only the elements of the vectors that it reaches. The next loop sees what the host has changed.
template <class T>
class shared_ptr {
  static_assert(!std::is_array_v<T>, "par: a shared_ptr has one object; share a par::vector in place of an array");

 public:
  using element_type = T;
  using weak_type = weak_ptr<T>;

  PAR_FN PAR_DETAIL_INLINE shared_ptr() noexcept : pointer_(nullptr, nullptr) {}
  PAR_FN PAR_DETAIL_INLINE shared_ptr(std::nullptr_t) noexcept : shared_ptr() {}
  template <detail::points_as<T> U>
  PAR_FN PAR_DETAIL_INLINE shared_ptr(const shared_ptr<U>& other) noexcept : shared_ptr(other, other.address()) {}
  /// Shares the ownership of `whole`, and points to `part`, which lies in that object.
  template <class U>
  PAR_FN PAR_DETAIL_INLINE shared_ptr(const shared_ptr<U>& whole, T* part) noexcept
      : pointer_(part, whole.pointer_.node()) {}

  /// Takes over what `new U` has made.
  template <detail::points_as<T> U>
  explicit shared_ptr(U* made) : shared_ptr(made, made != nullptr ? adopt(std::unique_ptr<U>(made)) : nullptr) {}
  template <detail::points_as<T> U>
  shared_ptr(std::unique_ptr<U>&& made) : shared_ptr(std::move(made).release()) {}

  PAR_FN PAR_DETAIL_INLINE T* operator->() const {
    if (address() == nullptr) [[unlikely]] {
#if PAR_DETAIL_DEVICE_PASS
      detail::report_assertion("pointer != nullptr", PAR_DETAIL_NULL_POINTER, __FILE__, __LINE__);
      detail::end_thread();
#else
      detail::refuse_null_pointer();
#endif
    }
    return get();
  }
  PAR_FN PAR_DETAIL_INLINE std::add_lvalue_reference_t<T> operator*() const { return *operator->(); }
  PAR_FN PAR_DETAIL_INLINE T* get() const noexcept { return static_cast<T*>(pointer_.use()); }
  PAR_FN PAR_DETAIL_INLINE explicit operator bool() const noexcept { return address() != nullptr; }

  PAR_FN void reset() { *this = shared_ptr(); }
  template <detail::points_as<T> U>
  void reset(U* made) {
    *this = shared_ptr(made);
  }
  PAR_FN void swap(shared_ptr& other) noexcept {
    const shared_ptr own(*this);
    *this = other;
    other = own;
  }
  PAR_FN friend void swap(shared_ptr& one, shared_ptr& other) noexcept { one.swap(other); }

  long use_count() const noexcept { return pointer_.node() != nullptr ? pointer_.node()->strong.load() : 0; }

  template <class U>
  PAR_FN PAR_DETAIL_INLINE bool operator==(const shared_ptr<U>& other) const noexcept {
    return address() == other.address();
  }
  PAR_FN PAR_DETAIL_INLINE bool operator==(std::nullptr_t) const noexcept { return address() == nullptr; }
  /// For the host's containers. Each device has other addresses.
  template <class U>
  std::strong_ordering operator<=>(const shared_ptr<U>& other) const noexcept {
    return std::compare_three_way()(address(), other.address());
  }

 private:
  template <class>
  friend class shared_ptr;
  template <class>
  friend class weak_ptr;
  friend std::hash<shared_ptr>;
  template <class U, class... Arguments>
  friend shared_ptr<U> make_shared(Arguments&&... arguments);
  template <class To, class From>
  PAR_FN friend shared_ptr<To> static_pointer_cast(const shared_ptr<From>& from) noexcept;
  template <class To, class From>
  PAR_FN friend shared_ptr<To> const_pointer_cast(const shared_ptr<From>& from) noexcept;
  template <class To, class From>
  friend shared_ptr<To> dynamic_pointer_cast(const shared_ptr<From>& from) noexcept;

  /// Takes over a count of the node.
  shared_ptr(T* object, detail::shared_node* node) noexcept : pointer_(object, node, true) {}

  PAR_FN PAR_DETAIL_INLINE T* address() const noexcept { return static_cast<T*>(pointer_.address()); }

  template <class U>
  static detail::shared_node* adopt(std::unique_ptr<U> made) {
    using plain = std::remove_cv_t<U>;
    detail::check_make_shared();
#if defined(__cpp_rtti)
    if (const U& object = *made; typeid(object) != typeid(U))
      detail::refuse(
          "a shared_ptr is given only the base of a new object; give it the object's own type, or use "
          "par::make_shared");
#endif
    auto* const node = new detail::node_beside_object<plain>;
    return detail::start_node(node, const_cast<plain*>(made.release()));
  }

  detail::counted_pointer pointer_;
};

template <class T, class... Arguments>
[[nodiscard]] shared_ptr<T> make_shared(Arguments&&... arguments) {
  static_assert(alignof(T) <= 256, "par: a shared object can be aligned to 256 bytes at most");
  detail::check_make_shared();
  auto* const node = new detail::node_with_object<std::remove_cv_t<T>>(std::forward<Arguments>(arguments)...);
  return {std::addressof(node->value), detail::start_node(node, std::addressof(node->value))};
}

template <class To, class From>
PAR_FN shared_ptr<To> static_pointer_cast(const shared_ptr<From>& from) noexcept {
  return {from, static_cast<To*>(from.address())};
}

template <class To, class From>
PAR_FN shared_ptr<To> const_pointer_cast(const shared_ptr<From>& from) noexcept {
  return {from, const_cast<To*>(from.address())};
}

/// For the host. A GPU has no dynamic_cast.
template <class To, class From>
shared_ptr<To> dynamic_pointer_cast(const shared_ptr<From>& from) noexcept {
  To* const object = dynamic_cast<To*>(from.address());
  return object != nullptr ? shared_ptr<To>(from, object) : nullptr;
}

/// The standard's, for the host. A body cannot follow it.
template <class T>
class weak_ptr {
 public:
  weak_ptr() = default;
  template <detail::points_as<T> U>
  weak_ptr(const shared_ptr<U>& shared) noexcept : weak_ptr(shared.address(), shared.pointer_.node()) {}
  PAR_FN weak_ptr(const weak_ptr& other) noexcept : weak_ptr(other.object_, other.node_) {}
  weak_ptr& operator=(weak_ptr other) noexcept {
    std::swap(object_, other.object_);
    std::swap(node_, other.node_);
    return *this;
  }
  ~weak_ptr() {
    if (node_ != nullptr) detail::release_weak(*node_);
  }

  shared_ptr<T> lock() const noexcept {
    return node_ != nullptr && detail::try_retain(*node_) ? shared_ptr<T>(object_, node_) : nullptr;
  }
  bool expired() const noexcept { return node_ == nullptr || node_->strong == 0; }
  void reset() noexcept { *this = {}; }

 private:
  PAR_FN weak_ptr(T* object, detail::shared_node* node) noexcept : object_(object), node_(node) {
#if !PAR_DETAIL_DEVICE_PASS
    if (node != nullptr) ++node->weak;
#endif
  }

  T* object_ = nullptr;
  detail::shared_node* node_ = nullptr;
};

}  // namespace par

template <class T>
struct std::hash<par::shared_ptr<T>> {  // NOLINT(bugprone-std-namespace-modification): the standard allows it
  std::size_t operator()(const par::shared_ptr<T>& pointer) const noexcept {
    return std::hash<T*>()(pointer.address());
  }
};
