// A body and its arguments as one object, and what its type tells the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/lambda_traits.hpp>
#include <par/detail/launch/stage.hpp>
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

template <std::size_t Position, class T>
PAR_FN PAR_DETAIL_INLINE T& slot_value(slot<Position, T>& held) {
  return held.value;
}

template <class Argument>
void request_stage([[maybe_unused]] Argument& argument, [[maybe_unused]] stage_request*& next) {
  if constexpr (staged<Argument>) *next++ = stage_of<Argument>::request(argument);
}

template <class Positions, class Body, class... Arguments>
struct basic_closure;

template <std::size_t... Positions, class Body, class... Arguments>
struct basic_closure<std::index_sequence<Positions...>, Body, Arguments...> : slot<Positions, Arguments>... {
  using body_type = Body;
  static constexpr bool runs_on_host = !holds_device_lambda<Body> && (!holds_device_lambda<Arguments> && ...);
  static constexpr int stage_count = (0 + ... + (staged<Arguments> ? 1 : 0));
  static constexpr bool has_scratch = (is_scratch<Arguments> || ...);

  Body body;

  // These force the copy and the destructor inline. Otherwise clang calls them for a lambda with several arrays, and
  // the arrays' handles stay in memory.
  PAR_DETAIL_PASSES_ON ~basic_closure() = default;
  PAR_DETAIL_PASSES_ON basic_closure copy_in_line() const { return {{slot<Positions, Arguments>::value}..., body}; }
  template <class Derived, class Extra>
  PAR_DETAIL_PASSES_ON Derived copy_in_line_with(const Extra& extra) const {
    return {{{slot<Positions, Arguments>::value}..., body}, extra};
  }

  // Two functions and not one PAR_FN, so that a body that is missing on one side is a compile error.
  template <class... Leading>
  PAR_DETAIL_PASSES_ON decltype(auto) on_host(const Leading&... leading) const {
    if constexpr (stage_count == 0) {
      return body(leading..., slot<Positions, Arguments>::value...);
    } else {
      return body(leading..., stage_of<Arguments>::begin_index(slot<Positions, Arguments>::value, leading...)...);
    }
  }

  /// Writes `stage_count` requests.
  void request_stages(stage_request* next) { (request_stage(slot<Positions, Arguments>::value, next), ...); }

#if PAR_DETAIL_GPU_COMPILER
  template <class... Leading>
  __device__ PAR_DETAIL_INLINE decltype(auto) on_device(const Leading&... leading) const {
    if constexpr (stage_count == 0) {
      return body(leading..., slot<Positions, Arguments>::value...);
    } else {
      if (begins_run(leading...)) notify_stages(stage_event::run_begins);
      return body(leading..., stage_of<Arguments>::begin_index(slot<Positions, Arguments>::value, leading...)...);
    }
  }

  __device__ PAR_DETAIL_INLINE void notify_stages([[maybe_unused]] stage_event event) const {
    (stage_of<Arguments>::notify(slot<Positions, Arguments>::value, event), ...);
  }

  /// One GPU thread's stages.
  struct gpu_stages : slot<Positions, stage_of<Arguments>>... {
    __device__ PAR_DETAIL_INLINE void open(basic_closure& own, unsigned owner) {
      (slot_value<Positions>(*this).open(slot_value<Positions>(own), owner), ...);
    }
    __device__ PAR_DETAIL_INLINE void close(const gpu_box& box) { (slot_value<Positions>(*this).close(box), ...); }
  };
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
constexpr closure_type closure_type_of() {
  return {sizeof(Closure), alignof(Closure),
          [](void* to, const void* from) { new (to) Closure(*static_cast<const Closure*>(from)); },
          [](void* erased) noexcept { static_cast<Closure*>(erased)->~Closure(); },
          [](const void* erased) { return static_cast<const Closure*>(erased)->words(); }};
}

}  // namespace par::detail
