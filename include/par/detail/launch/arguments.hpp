// Turns a call's arguments into what its body gets: vectors and spans become views.
#pragma once

#include <par/borrow.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/task.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace par::detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T, class Allocator>
inline constexpr bool is_vector<std::vector<T, Allocator>> = true;

/// An argument whose memory the body borrows for the call.
template <class Argument>
concept lent = is_vector<std::remove_cvref_t<Argument>> || is_span<std::remove_cvref_t<Argument>>;

template <class Argument>
struct passing {
  using type = std::decay_t<Argument>;
  static constexpr bool borrows = false;
  static loan lend(const std::remove_reference_t<Argument>&) { return {}; }
  static Argument& pass(Argument& argument, const loan&) { return argument; }
};

template <lent Argument>
struct passing<Argument> {
  static_assert(host_memory<Argument>,
                "par: std::vector<bool> packs its bits; use std::vector<char> or par::array<bool>");
  using element_type = typename span_for<Argument>::element_type;
  using type = view<element_type>;
  static constexpr bool borrows = true;

  static loan lend(Argument& values) {
    return {values.data(), values.size() * sizeof(element_type), !std::is_const_v<element_type>, {}};
  }
  static type pass(Argument& values, const loan& memory) {
    return {memory.lent, {{{static_cast<index_t>(values.size())}}, {{1}}}};
  }
};

template <class Argument>
using passed_as = typename passing<Argument>::type;

template <std::size_t Count>
struct call_loans {
  loan each[Count];
  ~call_loans() { close_loans(each, Count); }
};

template <class Launch, class Body, std::size_t... Positions, class... Arguments>
void launch_with_loans(const Launch& launch, const Body& body, std::index_sequence<Positions...>,
                       Arguments&... arguments) {
  call_loans<sizeof...(Arguments)> loans{{passing<Arguments>::lend(arguments)...}};
  open_loans(loans.each, sizeof...(Arguments));
  launch(closure<Body, passed_as<Arguments>...>{{passing<Arguments>::pass(arguments, loans.each[Positions])}..., body});
  flush_loans(loans.each, sizeof...(Arguments));
}

/// Calls `launch` with the closure of a body and its arguments. Vectors hold the results afterwards.
template <class Launch, class Body, class... Arguments>
void with_closure(const Launch& launch, const Body& body, Arguments&... arguments) {
  if constexpr ((passing<Arguments>::borrows || ...)) {
    launch_with_loans(launch, body, std::index_sequence_for<Arguments...>{}, arguments...);
  } else {
    launch(closure<Body, passed_as<Arguments>...>{{passing<Arguments>::pass(arguments, {})}..., body});
  }
}

}  // namespace par::detail
