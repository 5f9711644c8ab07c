// What an array can hold.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace par {

/// True for types whose bytes are a copy of them, wherever those bytes lie. Specialise it for a type of your own that
/// has a copy constructor all the same: `template <> inline constexpr bool par::copyable_as_bytes<quaternion> = true;`
template <class T>
inline constexpr bool copyable_as_bytes =
    std::is_trivially_copyable_v<T> ||
    (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>);

template <class T>
inline constexpr bool copyable_as_bytes<const T> = copyable_as_bytes<T>;
template <class First, class Second>
inline constexpr bool copyable_as_bytes<std::pair<First, Second>> =
    copyable_as_bytes<First> && copyable_as_bytes<Second>;
template <class... Parts>
inline constexpr bool copyable_as_bytes<std::tuple<Parts...>> = (copyable_as_bytes<Parts> && ...);
template <class T>
inline constexpr bool copyable_as_bytes<std::optional<T>> = copyable_as_bytes<T>;
template <class T, std::size_t Count>
inline constexpr bool copyable_as_bytes<std::array<T, Count>> = copyable_as_bytes<T>;

template <class T>
concept element = copyable_as_bytes<T> && !std::is_volatile_v<T> && !std::is_array_v<T>;

/// True for types with no pointer inside. Loops over arrays of them may take the GPU's fast path.
/// Specialise it for your own structs: `template <> inline constexpr bool par::pointer_free<pixel> = true;`
template <class T>
inline constexpr bool pointer_free = std::is_arithmetic_v<T> || std::is_enum_v<T> || alignof(T) < alignof(void*);

template <class T, std::size_t Count>
inline constexpr bool pointer_free<std::array<T, Count>> = pointer_free<std::remove_cv_t<T>>;
template <class First, class Second>
inline constexpr bool pointer_free<std::pair<First, Second>> = pointer_free<First> && pointer_free<Second>;
template <class... Parts>
inline constexpr bool pointer_free<std::tuple<Parts...>> = (pointer_free<Parts> && ...);
template <class T>
inline constexpr bool pointer_free<std::optional<T>> = pointer_free<T>;

}  // namespace par
