// Compile-time checks whose message comes first in the compiler's output.
#pragma once

#include <par/config.hpp>

#include <cstddef>

// g++ prints kilobytes of enclosing templates before a failed static_assert, starting with the innermost one and its
// arguments. So the message is also an argument of that one.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
namespace par::detail {

template <std::size_t Length>
struct message {
  constexpr message(const char (&given)[Length]) {
    for (std::size_t k = 0; k < Length; ++k) text[k] = given[k];
  }
  char text[Length]{};
};

}  // namespace par::detail
#define PAR_DETAIL_RULE_PARAMETERS(text) bool Holds, ::par::detail::message Message = text
#else
#define PAR_DETAIL_RULE_PARAMETERS(text) bool Holds
#endif

/// Defines `name<condition>()`, which returns the condition, and fails to compile with `text` unless it holds.
/// It returns `auto`, so that the compiler instantiates it at once, before any error that follows from the mistake.
#define PAR_DETAIL_RULE(name, text)           \
  template <PAR_DETAIL_RULE_PARAMETERS(text)> \
  PAR_FN constexpr auto name() {              \
    static_assert(Holds, text);               \
    return Holds;                             \
  }
