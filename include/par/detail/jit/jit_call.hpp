// A call of a kernel that was compiled from text, with its types erased.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/grid.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace par::detail::rtc {

class program_state;
class kernel_state;

PAR_DETAIL_PER_MODULE inline const bool announced = announce_jit();

enum class number_kind : std::uint8_t { none, integer, real };

/// The type of a parameter or of an argument. For a pointer or an array, all but `is_pointer` describe the element.
struct type_facts {
  /// 0 where there is no telling.
  std::size_t size;
  number_kind kind;
  bool is_pointer, is_const;

  friend bool operator==(const type_facts&, const type_facts&) = default;
};

template <class T>
constexpr type_facts facts_of_value(bool is_pointer) {
  if constexpr (requires { sizeof(T); }) {
    const number_kind whole = std::is_integral_v<T> || std::is_enum_v<T> ? number_kind::integer : number_kind::none;
    return {sizeof(T), std::is_floating_point_v<T> ? number_kind::real : whole, is_pointer, std::is_const_v<T>};
  } else {
    return {0, number_kind::none, is_pointer, std::is_const_v<T>};
  }
}

template <class T>
constexpr type_facts facts_of() {
  if constexpr (any_handle<T>) {
    return facts_of_value<typename T::element_type>(true);
  } else if constexpr (std::is_pointer_v<T>) {
    return facts_of_value<std::remove_pointer_t<T>>(true);
  } else if constexpr (std::is_null_pointer_v<T>) {
    return facts_of_value<void>(true);
  } else {
    return facts_of_value<T>(false);
  }
}

struct argument {
  type_facts type;
  /// In the closure. A handle starts with its address.
  std::size_t offset;
};

/// There is one for each list of argument types.
struct call_layout {
  closure_type closure;
  std::span<const argument> arguments;
};

struct erased_call {
  const call_layout& layout;
  const void* closure;
};

void launch(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const grid& shape, bool by_count);
void launch(const std::shared_ptr<kernel_state>& kernel, const erased_call& call, const index_space& space,
            const std::source_location& where);

struct no_body {};

template <class T>
void require_no_gaps([[maybe_unused]] const T& value) {
  if constexpr (any_handle<T>) {
    if (!value.is_contiguous())
      refuse("an array reaches a jit kernel as a pointer, so it can have no gaps; clone() it");
  }
}

template <std::size_t... Positions, class... Arguments>
PAR_DETAIL_PER_MODULE erased_call
erase(const basic_closure<std::index_sequence<Positions...>, no_body, Arguments...>& call) {
  (require_no_gaps(static_cast<const slot<Positions, Arguments>&>(call).value), ...);
  static const std::array<argument, sizeof...(Arguments)> arguments{
      argument{facts_of<Arguments>(), call.template offset_of<Positions, Arguments>(call)}...};
  static const call_layout layout{closure_type_of<closure<no_body, Arguments...>>(), arguments};
  return {layout, &call};
}

/// Calls `launch` with an erased_call. Vectors hold the results afterwards.
template <class Launch, class... Arguments>
void with_call(const std::source_location& where, const Launch& launch, Arguments&... arguments) {
  constexpr bool fit =
      ((any_handle<passed_as<Arguments>> || std::is_trivially_copyable_v<passed_as<Arguments>>) && ...);
  static_assert(fit, "par: a jit kernel takes arrays, views, vectors, spans and trivially copyable values");
  if constexpr (fit) with_closure(where, [&](const auto& call) { launch(erase(call)); }, no_body{}, arguments...);
}

/// A kernel with its grid, waiting for its arguments.
struct [[nodiscard("a kernel runs once it has its arguments: write kernel[{blocks, threads}](...)")]] kernel_call {
  std::shared_ptr<kernel_state> kernel;
  grid shape;
  bool by_count;

  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    with_call(
        location_of(shape), [&](const erased_call& call) { launch(kernel, call, shape, by_count); }, arguments...);
  }
};

struct loop_call {
  const std::shared_ptr<kernel_state>& kernel;

  template <int Rank, class... Arguments>
  void operator()(const space<Rank>& over, Arguments&... arguments) const {
    with_call(
        over.where, [&](const erased_call& call) { launch(kernel, call, over.indices, over.where); }, arguments...);
  }
};

}  // namespace par::detail::rtc
