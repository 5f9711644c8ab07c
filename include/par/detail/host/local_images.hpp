// The CPU's fast path for objects. A clone of the loop keeps their images in local variables, which the compiler turns
// into registers, and tells it that their vectors are bound. Then the loop vectorises as one over pointers does.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/memory/vector_storage.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace par::detail {

template <class Argument, class Words = std::index_sequence<>>
struct local_image {
  PAR_DETAIL_INLINE explicit local_image(const Argument& /*argument*/) {}
  PAR_DETAIL_INLINE static bool is_known_unchanged() { return true; }
};

template <class T, std::size_t... Words>
  requires(sizeof...(Words) > 0)
struct local_image<object_argument<T>, std::index_sequence<Words...>> {
  using word [[gnu::may_alias]] = std::uint64_t;

  /// Points `argument` at this copy of its image.
  PAR_DETAIL_INLINE explicit local_image(const object_argument<T>& argument)
      : before{static_cast<const word*>(argument.link.image)[Words]...} {
    in_order{(copy()[Words] = before[Words], 0)...};
    in_order{(assume_bound(before[Words]), 0)...};
    argument.link.image = after;
  }

  /// Whether the compiler has proved that nothing since the constructor can have changed the copy.
  PAR_DETAIL_INLINE bool is_known_unchanged() const {
    bool is_same = true;
    in_order{(clear_unless(is_same, copy()[Words] == before[Words]), 0)...};
#if defined(__GNUC__)
    return __builtin_constant_p(is_same) && is_same;
#else
    return static_cast<void>(is_same), false;
#endif
  }

  PAR_DETAIL_INLINE static void clear_unless(bool& flag, bool holds) { flag &= holds; }

  PAR_DETAIL_INLINE static void assume_bound([[maybe_unused]] std::uint64_t each) {
#if defined(__GNUC__)
    if (each == indirect) __builtin_unreachable();
#endif
  }

  /// g++ honours may_alias only through a pointer. It assumes that a store to a member leaves `after[k]` alone.
  PAR_DETAIL_INLINE word* copy() const { return after; }

  const std::uint64_t before[sizeof...(Words)];
  alignas(alignof(T) > word_bytes ? alignof(T) : word_bytes) mutable word after[sizeof...(Words)];
};

template <class Argument>
struct image_words : std::type_identity<std::index_sequence<>> {};
template <class T>
struct image_words<object_argument<T>> : std::type_identity<std::make_index_sequence<object_argument<T>::image_words>> {
};

template <class Argument>
inline constexpr bool is_small_if_object = true;
template <class T>
inline constexpr bool is_small_if_object<object_argument<T>> = sizeof(T) <= largest_small_object;

template <class Closure>
inline constexpr bool has_local_images = false;
template <class Positions, class Body, class... Arguments>
inline constexpr bool has_local_images<basic_closure<Positions, Body, Arguments...>> =
    (by_reference<Arguments> || ...) && (is_small_if_object<Arguments> && ...);

/// Calls `use()` with the images of `own`, a thread's copy of a closure, in local variables. A write to them would be
/// lost, so this returns whether `use` is sure to leave them alone.
template <class Use, std::size_t... Positions, class Body, class... Arguments>
PAR_DETAIL_PASSES_ON bool with_local_images(
    const basic_closure<std::index_sequence<Positions...>, Body, Arguments...>& own, const Use& use) {
  return [&](const auto&... images) PAR_DETAIL_FLATTEN {
    use();
    return (images.is_known_unchanged() && ...);
  }(local_image<Arguments, typename image_words<Arguments>::type>(
             static_cast<const slot<Positions, Arguments>&>(own).value)...);
}

}  // namespace par::detail
