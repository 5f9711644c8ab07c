// A body and its arguments as one object, and what its type tells the library.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/lambda_traits.hpp>
#include <par/detail/launch/object_argument.hpp>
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

template <class Argument>
void list_object([[maybe_unused]] Argument& argument, [[maybe_unused]] object_slot*& next) {
  if constexpr (by_reference<Argument>) *next++ = argument.slot();
}

template <class Argument>
constexpr bool has_room_if_object() {
  if constexpr (by_reference<Argument>) return Argument::room_bytes > 0;
  return true;
}

/// The positions of the arguments that the body receives.
template <class Shown, std::size_t Next, class... Arguments>
struct shown_positions : std::type_identity<Shown> {};
template <std::size_t... Shown, std::size_t Next, class Argument, class... Rest>
struct shown_positions<std::index_sequence<Shown...>, Next, Argument, Rest...>
    : shown_positions<std::conditional_t<hidden_argument<Argument>, std::index_sequence<Shown...>,
                                         std::index_sequence<Shown..., Next>>,
                      Next + 1, Rest...> {};

template <class Argument, class... Leading>
PAR_FN PAR_DETAIL_INLINE auto begin_if_hidden([[maybe_unused]] const Argument& argument,
                                              [[maybe_unused]] const Leading&... leading) {
  if constexpr (hidden_argument<Argument>) return stage_of<Argument>::begin_index(argument, leading...);
}

template <std::size_t Position, class Argument, class... Leading>
PAR_FN PAR_DETAIL_PASSES_ON decltype(auto) begin_shown(const slot<Position, Argument>& held,
                                                       const Leading&... leading) {
  return stage_of<Argument>::begin_index(held.value, leading...);
}

template <class Positions, class Body, class... Arguments>
struct basic_closure;

template <std::size_t... Positions, class Body, class... Arguments>
struct basic_closure<std::index_sequence<Positions...>, Body, Arguments...> : slot<Positions, Arguments>... {
  using body_type = Body;
  static constexpr bool runs_on_host = !holds_device_lambda<Body> && (!holds_device_lambda<Arguments> && ...);
  static constexpr int stage_count = (0 + ... + (staged<Arguments> ? 1 : 0));
  static constexpr bool has_scratch = (is_scratch<Arguments> || ...);
  static constexpr int object_count = (0 + ... + (by_reference<Arguments> ? 1 : 0));
  /// Whether every object's image fits in the closure itself.
  static constexpr bool has_rooms = object_count > 0 && (has_room_if_object<Arguments>() && ...);
  static constexpr bool has_hidden = (hidden_argument<Arguments> || ...);
  static constexpr bool has_growth = (growing_argument<Arguments> || ...);
  static constexpr bool wants_plain_kernel =
      keeps_plain<Body> || ((is_shared_pointer<Arguments> || keeps_plain<Arguments>) || ...);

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
      return body(leading..., deliver<false>(slot<Positions, Arguments>::value)...);
    } else if constexpr (has_hidden) {
      return (begin_if_hidden(slot<Positions, Arguments>::value, leading...), ..., show_on_host(shown{}, leading...));
    } else {
      return body(leading...,
                  deliver<false>(stage_of<Arguments>::begin_index(slot<Positions, Arguments>::value, leading...))...);
    }
  }

  /// Calls `visit(argument)` for each object_argument.
  template <class Visit>
  PAR_FN PAR_DETAIL_INLINE void for_each_object([[maybe_unused]] const Visit& visit) const {
    (visit_if_object(slot<Positions, Arguments>::value, visit), ...);
  }

  /// Writes `object_count` slots.
  void list_objects(object_slot* next) { (list_object(slot<Positions, Arguments>::value, next), ...); }

  /// Writes `stage_count` requests.
  void request_stages(stage_request* next) { (request_stage(slot<Positions, Arguments>::value, next), ...); }

#if PAR_DETAIL_GPU_COMPILER
  template <class... Leading>
  __device__ PAR_DETAIL_INLINE decltype(auto) on_device(const Leading&... leading) const {
    if constexpr (has_rooms) {
      bool is_in_room = false;
      for_each_object([&](const auto& each) { is_in_room = each.link.image == nullptr; });
      if (is_in_room) return call_on_device<true>(leading...);
    }
    return call_on_device<false>(leading...);
  }

  template <bool FromRooms, class... Leading>
  __device__ PAR_DETAIL_INLINE decltype(auto) call_on_device(const Leading&... leading) const {
    if constexpr (stage_count == 0) {
      return body(leading..., deliver<FromRooms>(slot<Positions, Arguments>::value)...);
    } else if constexpr (has_hidden) {
      if (begins_run(leading...)) notify_stages(stage_event::run_begins);
      (begin_if_hidden(slot<Positions, Arguments>::value, leading...), ...);
      return show_on_device<FromRooms>(shown{}, leading...);
    } else {
      if (begins_run(leading...)) notify_stages(stage_event::run_begins);
      return body(leading..., deliver<FromRooms>(
                                  stage_of<Arguments>::begin_index(slot<Positions, Arguments>::value, leading...))...);
    }
  }

  /// The words that device code reaches only by calling the body. A stage uses its argument as it opens and closes.
  __device__ word_set words_for_body() const {
    word_set words;
    (words.add(offset_of<Positions, Arguments>(*this), staged<Arguments> ? 0 : sizeof(Arguments)), ...);
    words.add(body_offset(), sizeof(Body));
    return words;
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

  PAR_FN std::size_t body_offset() const {
    return static_cast<std::size_t>(reinterpret_cast<const char*>(&body) - reinterpret_cast<const char*>(this));
  }

  word_knowledge words() const {
    word_census census;
    (census.add<Arguments>(offset_of<Positions, Arguments>(*this)), ...);
    census.add<Body>(body_offset());
    return census.result();
  }

 private:
  using shown = typename shown_positions<std::index_sequence<>, 0, Arguments...>::type;

  template <std::size_t... Shown, class... Leading>
  PAR_DETAIL_PASSES_ON decltype(auto) show_on_host(std::index_sequence<Shown...>, const Leading&... leading) const {
    return body(leading..., deliver<false>(begin_shown<Shown>(*this, leading...))...);
  }
#if PAR_DETAIL_GPU_COMPILER
  template <bool FromRooms, std::size_t... Shown, class... Leading>
  __device__ PAR_DETAIL_INLINE decltype(auto) show_on_device(std::index_sequence<Shown...>,
                                                             const Leading&... leading) const {
    return body(leading..., deliver<FromRooms>(begin_shown<Shown>(*this, leading...))...);
  }
#endif

  template <class Argument, class Visit>
  PAR_FN PAR_DETAIL_INLINE static void visit_if_object([[maybe_unused]] const Argument& argument,
                                                       [[maybe_unused]] const Visit& visit) {
    if constexpr (by_reference<Argument>) visit(argument);
  }
};

/// False for the host's adapters around a closure, whatever that holds.
template <class Closure>
concept has_objects = Closure::object_count > 0;

template <class Body, class... Arguments>
using closure = basic_closure<std::index_sequence_for<Arguments...>, Body, Arguments...>;

template <class Closure>
constexpr closure_type closure_type_of() {
  closure_type type{sizeof(Closure), alignof(Closure),
                    [](void* to, const void* from) { new (to) Closure(*static_cast<const Closure*>(from)); },
                    [](void* erased) noexcept { static_cast<Closure*>(erased)->~Closure(); },
                    [](const void* erased) { return static_cast<const Closure*>(erased)->words(); }};
  if constexpr (has_objects<Closure>) {
    type.object_count = Closure::object_count;
    type.list_objects = [](void* erased, object_slot* next) { static_cast<Closure*>(erased)->list_objects(next); };
  }
  return type;
}

}  // namespace par::detail
