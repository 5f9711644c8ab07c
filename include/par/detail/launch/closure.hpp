// A body and its arguments as one object, and what its type tells the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/lambda_traits.hpp>
#include <par/detail/launch/task.hpp>
#include <par/detail/memory/handle.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace par::detail {

template <std::size_t Position, class T>
struct slot {
  T value;
};

/// Arguments that for_each completes for each thread: scratch, and what gathers additions or items.
template <class T>
inline constexpr bool is_scratch = false;
template <class T>
inline constexpr bool is_gatherer = false;

template <class Positions, class Body, class... Arguments>
struct basic_closure;

template <std::size_t... Positions, class Body, class... Arguments>
struct basic_closure<std::index_sequence<Positions...>, Body, Arguments...> : slot<Positions, Arguments>... {
  using body_type = Body;
  static constexpr bool runs_on_host = !holds_device_lambda<Body> && (!holds_device_lambda<Arguments> && ...);
  static constexpr bool has_scratch = (is_scratch<Arguments> || ...), has_gatherer = (is_gatherer<Arguments> || ...);

  Body body;

  // Left to itself, clang copies and destroys a lambda with several arrays out of line, and they stay in memory.
  PAR_DETAIL_PASSES_ON ~basic_closure() = default;
  PAR_DETAIL_PASSES_ON basic_closure copy_in_line() const { return {{slot<Positions, Arguments>::value}..., body}; }
  template <class Derived, class Extra>
  PAR_DETAIL_PASSES_ON Derived copy_in_line_with(const Extra& extra) const {
    return {{{slot<Positions, Arguments>::value}..., body}, extra};
  }

  // Two functions and not one PAR_FN, so that a body that is missing on one side is a compile error.
  template <class... Indices>
  PAR_DETAIL_PASSES_ON decltype(auto) on_host(const Indices&... indices) const {
    return body(indices..., slot<Positions, Arguments>::value...);
  }

#if PAR_DETAIL_GPU_COMPILER
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE decltype(auto) on_device(const Indices&... indices) const {
    return body(indices..., slot<Positions, Arguments>::value...);
  }
#endif

  template <std::size_t Position, class T>
  PAR_FN std::size_t offset_of(const slot<Position, T>& argument) const {
    return static_cast<std::size_t>(reinterpret_cast<const char*>(&argument) - reinterpret_cast<const char*>(this));
  }

  word_knowledge words() const {
    word_census census(sizeof(basic_closure));
    (census.add<Arguments>(offset_of<Positions, Arguments>(*this)), ...);
    census.add<Body>(
        static_cast<std::size_t>(reinterpret_cast<const char*>(&body) - reinterpret_cast<const char*>(this)));
    return census.result();
  }
};

template <class Body, class... Arguments>
using closure = basic_closure<std::index_sequence_for<Arguments...>, Body, Arguments...>;

template <class Closure>
constexpr void refuse_scratch() {
  static_assert(!Closure::has_scratch, "par: only for_each over indices or teams gives out scratch; use a std::array");
}

template <class Closure>
constexpr closure_type closure_type_of() {
  return {sizeof(Closure), alignof(Closure),
          [](void* to, const void* from) { new (to) Closure(*static_cast<const Closure*>(from)); },
          [](void* erased) noexcept { static_cast<Closure*>(erased)->~Closure(); },
          [](const void* erased) { return static_cast<const Closure*>(erased)->words(); }};
}

}  // namespace par::detail
