// An object that a body gets through std::ref or std::cref. It is never copied. Each launch makes an *image* of its
// bytes, binds the vectors, arrays and views in that, and hands the body a reference to the image.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/passing.hpp>
#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <typeinfo>

namespace par::detail {

/// A larger image lies in memory, and not among a kernel's parameters or in a CPU loop's registers.
inline constexpr std::size_t largest_small_object = 3072;

template <class T>
struct object_argument {
  using object_type = T;
  static constexpr std::size_t image_words = (sizeof(T) + word_bytes - 1) / word_bytes;
  /// Only nvcc can show that a body leaves the image alone, as it must leave a kernel's parameters.
#if defined(__NVCC__)
  static constexpr std::size_t room_bytes =
      sizeof(T) <= largest_small_object && alignof(T) <= 16 ? image_words * word_bytes : 0;
#else
  static constexpr std::size_t room_bytes = 0;
#endif
  static constexpr std::size_t room_offset = room_bytes > 0 && alignof(T) > word_bytes ? 32 : sizeof(object_link);

  explicit object_argument(T& object) noexcept : link{nullptr, std::addressof(object), nullptr} {}
#if !PAR_DETAIL_DEVICE_PASS
  // The room is filled only just before a kernel starts.
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE object_argument(const object_argument& other) noexcept : link(other.link) {}
#endif

  object_slot slot() { return {&link, room_bytes > 0 ? room : nullptr, sizeof(T), alignof(T), std::is_const_v<T>}; }

  object_link link;
  alignas(room_bytes > 0 ? alignof(T) : 1) mutable std::byte room[room_bytes > 0 ? room_bytes : 1];
};

template <class Argument>
concept by_reference = requires { requires std::is_same_v<Argument, object_argument<typename Argument::object_type>>; };

/// The type of the body's parameter, but for `const&`.
template <class Argument>
struct delivered : std::type_identity<Argument> {};
template <class T>
struct delivered<object_argument<T>> : std::type_identity<T&> {};

template <bool FromRoom, class Argument>
PAR_FN PAR_DETAIL_INLINE const Argument& deliver(const Argument& argument) {
  return argument;
}

template <bool FromRoom, class T>
PAR_FN PAR_DETAIL_INLINE T& deliver(const object_argument<T>& argument) {
  return *static_cast<T*>(FromRoom ? argument.room : argument.link.image);
}

[[noreturn]] void refuse_part_of_object();

template <class T>
struct passing<std::reference_wrapper<T>> {
  using type = object_argument<T>;

  static type pass(std::reference_wrapper<T> given, const auto& /*memory*/) {
#if defined(__cpp_rtti)
    // A virtual call on the image would read past its end.
    if constexpr (std::is_polymorphic_v<T>) {
      const T& object = given;
      if (typeid(object) != typeid(T)) refuse_part_of_object();
    }
#endif
    return type(given.get());
  }
};

}  // namespace par::detail
