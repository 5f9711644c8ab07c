// The tree of reduction.hpp, as one thread builds it.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace par::detail {

/// Room for a T, which need not have a default constructor.
template <class T>
union cell {
  T value;
  PAR_FN cell() {}
};

/// A T for where any will do.
template <class T>
PAR_FN PAR_DETAIL_INLINE T zero_bits() {
  cell<T> room;
  memset(static_cast<void*>(&room), 0, sizeof room);
  return room.value;
}

/// The value of a loop that has none, and the values of a sort that has only keys.
struct nothing {
  using type = nothing;
  PAR_FN nothing operator()(nothing /*left*/, nothing /*right*/) const { return {}; }
};

/// The largest value of a reduction that keeps a stack of them in each thread.
inline constexpr std::size_t largest_stacked_value = 256;

/// What an operation allows. One that `commutes` has a `neutral` value too, which changes nothing that it meets.
template <class Operation, class T>
struct tree_rules {
  static constexpr bool commutes = false, any_order = false;
  PAR_FN PAR_DETAIL_INLINE static T neutral(const T& identity) { return identity; }
};

template <number T>
struct tree_rules<add, T> {
  static constexpr bool commutes = true, any_order = std::is_integral_v<T>;
  PAR_FN PAR_DETAIL_INLINE static T neutral(const T& /*identity*/) { return static_cast<T>(any_order ? 0.0F : -0.0F); }
};

template <class T>
struct exact_rules {
  static constexpr bool commutes = true, any_order = true;
  PAR_FN PAR_DETAIL_INLINE static T neutral(const T& identity) { return identity; }
};

template <bool Lowest, number T>
struct tree_rules<extreme<Lowest>, T> : exact_rules<T> {};

/// Keeps the compiler from fusing the multiplication that made a value into the addition that takes it, which would
/// round once less than another device does. `zero` is 0, which a GPU's compiler must not know.
template <class T>
PAR_FN PAR_DETAIL_INLINE void keep_rounded([[maybe_unused]] T& value, [[maybe_unused]] std::uint32_t zero) {
  if constexpr (!std::is_integral_v<T> && !std::is_empty_v<T>) {
#if PAR_DETAIL_DEVICE_PASS
    constexpr int count = (sizeof(T) + 3) / 4;
    std::uint32_t words[count] = {};
    memcpy(words, static_cast<const void*>(&value), sizeof(T));
#pragma unroll
    for (int k = 0; k < count; ++k) words[k] ^= zero;
    memcpy(static_cast<void*>(&value), words, sizeof(T));
#elif defined(__GNUC__) && (defined(__FMA__) || !defined(__x86_64__))
    // A way through memory is slow, and keeps the body's handles out of registers too.
    constexpr bool is_plain = std::is_same_v<T, float> || std::is_same_v<T, double>;
    if constexpr (!is_plain) asm("" : "+m"(value));
#if defined(__x86_64__)
    if constexpr (is_plain) asm("" : "+x"(value));
#elif defined(__aarch64__)
    if constexpr (is_plain) asm("" : "+w"(value));
#else
    if constexpr (is_plain) asm("" : "+m"(value));
#endif
#endif
  }
}

/// Takes nodes from left to right, and joins each pair as soon as it is complete, as a binary counter carries.
template <class T, int Levels = 40>
class tree_stack {
 public:
  /// `leaves` is a power of two, and no more than those of the node before. The last node may be short of them.
  template <class Tree>
  PAR_FN PAR_DETAIL_INLINE void push(const Tree& tree, T node, std::uint64_t leaves = 1) {
    if ((count_ & leaves) != 0) {
      node = tree.combine(top_.value, node);
      for (std::uint64_t bit = 2 * leaves; (count_ & bit) != 0; bit *= 2) {
        node = tree.combine(below_[--depth_].value, node);
      }
    } else if (count_ != 0) {
      below_[depth_++].value = top_.value;
    }
    top_.value = node;
    count_ += leaves;
  }

  /// The root of what it has taken.
  template <class Tree>
  PAR_FN PAR_DETAIL_INLINE T finish(const Tree& tree) {
    T node = top_.value;
    while (depth_ > 0) node = tree.combine(below_[--depth_].value, node);
    return node;
  }

  /// The nodes that wait are kept apart, so that the rest can stay in registers.
  using room = cell<T>[Levels];
  /// An empty stack finishes as `filler`.
  PAR_FN PAR_DETAIL_INLINE tree_stack(room& below, const T& filler) : below_(below) { top_.value = filler; }

 private:
  cell<T> top_;
  cell<T>* below_;
  std::uint64_t count_ = 0;
  int depth_ = 0;
};

}  // namespace par::detail
