// A closure seen as pointer-sized words.
#pragma once

#include <par/config.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace par::detail {

inline constexpr std::size_t word_bytes = sizeof(void*);

/// A closure can be passed as restrict words, and put together again, if it fits among a kernel's parameters.
inline constexpr std::size_t largest_rebuilt_closure = 4096;

/// `in_order{(step(words), 0)...}` stands for a fold over a closure's words, of which clang takes only 256.
struct in_order {
  template <class... Zeros>
  PAR_FN PAR_DETAIL_INLINE explicit in_order(Zeros... /*zeros*/) {}
};

template <std::size_t>
struct restrict_word {
  using type = char;
};

/// Code that follows pointers or makes calls gains nothing from restrict words, and each more kernel takes long to
/// compile.
template <class T>
concept keeps_plain = requires { requires T::wants_plain_kernel; };

template <class Closure>
concept can_be_rebuilt = sizeof(Closure) <= largest_rebuilt_closure && !keeps_plain<Closure>;

template <class Closure>
using words_of =
    std::make_index_sequence<can_be_rebuilt<Closure> ? (sizeof(Closure) + word_bytes - 1) / word_bytes : 0>;

/// Some of those words. Each is named by the offset of any of its bytes, and a larger closure's later words are never
/// in the set.
struct word_set {
  static constexpr std::size_t parts = largest_rebuilt_closure / word_bytes / 64;

  /// The words that hold any of `bytes` bytes from `offset` on.
  PAR_FN constexpr void add(std::size_t offset, std::size_t bytes = 1) {
    if (offset >= largest_rebuilt_closure || bytes == 0) return;
    const std::size_t end = offset + bytes < largest_rebuilt_closure ? offset + bytes : largest_rebuilt_closure;
    const std::size_t first = offset / word_bytes, last = (end - 1) / word_bytes;
    for (std::size_t part = first / 64; part <= last / 64; ++part) {
      bits[part] |= ~std::uint64_t{0} << (part == first / 64 ? first % 64 : 0) &
                    ~std::uint64_t{0} >> (part == last / 64 ? 63 - last % 64 : 0);
    }
  }
  PAR_FN constexpr bool has(std::size_t offset) const {
    return offset < largest_rebuilt_closure && (bits[offset / word_bytes / 64] >> offset / word_bytes % 64 & 1) != 0;
  }

  /// Calls `visit(offset)` for each word, in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t part = 0; part < parts; ++part) {
      for (std::uint64_t left = bits[part]; left != 0; left &= left - 1) {
        visit((64 * part + static_cast<std::size_t>(std::countr_zero(left))) * word_bytes);
      }
    }
  }

  std::uint64_t bits[parts] = {};
};

}  // namespace par::detail
