// What an array can hold.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

namespace par {

template <class T>
concept element = std::is_trivially_copyable_v<T> && !std::is_volatile_v<T> && !std::is_array_v<T>;

/// True for types with no pointer inside. Loops over arrays of them may take the GPU's fast path.
/// Specialise it for your own structs: `template <> inline constexpr bool par::pointer_free<pixel> = true;`
template <class T>
inline constexpr bool pointer_free = std::is_arithmetic_v<T> || std::is_enum_v<T> || alignof(T) < alignof(void*);

template <class T, std::size_t Count>
inline constexpr bool pointer_free<std::array<T, Count>> = pointer_free<std::remove_cv_t<T>>;

}  // namespace par
