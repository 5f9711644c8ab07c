// Turns a call's arguments into what its body gets: vectors and spans become views.
#pragma once

#include <par/borrow.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/passing.hpp>
#include <par/detail/launch/task.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace par::detail {

template <class T>
inline constexpr bool is_vector = false;
template <class T, class Allocator>
inline constexpr bool is_vector<std::vector<T, Allocator>> = true;

template <class T>
inline constexpr bool is_string = false;
template <class Letter, class Traits, class Allocator>
inline constexpr bool is_string<std::basic_string<Letter, Traits, Allocator>> = true;

template <class T>
concept vector_of_vectors = is_vector<std::remove_cvref_t<T>> && is_vector<typename std::remove_cvref_t<T>::value_type>;

/// An argument whose memory the body borrows for the call.
template <class Argument>
concept lent = (is_vector<std::remove_cvref_t<Argument>> && !vector_of_vectors<Argument>) ||
               is_span<std::remove_cvref_t<Argument>> || is_string<std::remove_cvref_t<Argument>>;

template <lent Argument>
struct passing<Argument> {
  static_assert(host_memory<Argument>,
                "par: std::vector<bool> packs its bits; use std::vector<char> or par::array<bool>");
  using element_type = typename span_for<Argument>::element_type;
  using type = view<element_type>;

  static loan lend(Argument& values) {
    return {values.data(), values.size() * sizeof(element_type), !std::is_const_v<element_type>, {}, true};
  }
  static type pass(Argument& values, const loan& memory) {
    return {memory.lent, {{{static_cast<index_t>(values.size())}}, {{1}}}};
  }
};

PAR_DETAIL_RULE(vector_is_flat,
                "par: a par::vector of vectors, or of objects, is no view; pass std::ref(v), and take it by reference")

template <any_vector Argument>
struct passing<Argument> {
  using checked = decltype(vector_is_flat<element<typename Argument::value_type>>());
  using type = decltype(view(std::declval<Argument&>()));
  static type pass(Argument& values, const loan& /*memory*/) { return values; }
};

/// Only a vector's `const` matters: it makes the view read-only.
template <class Argument>
using passing_of = passing<std::conditional_t<lent<Argument> || any_vector<Argument> || vector_of_vectors<Argument>,
                                              Argument, std::remove_cv_t<Argument>>>;

template <class Argument>
concept converted = requires { typename passing_of<Argument>::type; };
template <class Argument>
concept borrowing = requires(Argument& argument) { passing_of<Argument>::lend(argument); };

template <class Argument>
struct passed_type : std::decay<Argument> {};
template <converted Argument>
struct passed_type<Argument> : std::type_identity<typename passing_of<Argument>::type> {};
/// What a closure holds for an argument.
template <class Argument>
using passed_as = typename passed_type<Argument>::type;

template <class Argument>
loan loan_for([[maybe_unused]] Argument& argument) {
  if constexpr (borrowing<Argument>) {
    return passing_of<Argument>::lend(argument);
  } else {
    return {};
  }
}

template <class Argument>
decltype(auto) pass_argument(Argument& argument, [[maybe_unused]] const loan& memory) {
  if constexpr (converted<Argument>) {
    return passing_of<Argument>::pass(argument, memory);
  } else {
    return argument;
  }
}

template <class Argument, class Passed>
void finish_argument([[maybe_unused]] Argument& argument, [[maybe_unused]] const Passed& passed,
                     [[maybe_unused]] const std::source_location& where) {
  if constexpr (requires { passing_of<Argument>::finish(argument, passed, where); }) {
    passing_of<Argument>::finish(argument, passed, where);
  }
}

template <class Argument>
concept has_check = requires(Argument& argument) { passing_of<Argument>::check(argument, argument); };

template <class... All>
void check_arguments(All&... all) {
  const auto check = [&]<class Argument>([[maybe_unused]] Argument& argument) {
    if constexpr (has_check<Argument>) passing_of<Argument>::check(argument, all...);
  };
  (check(all), ...);
}

template <std::size_t Count>
struct call_loans {
  loan each[Count];
  ~call_loans() { close_loans(each, Count); }
};

template <class Launch, class Body, std::size_t... Positions, class... Arguments>
void launch_closure([[maybe_unused]] const std::source_location& where, const Launch& launch, const Body& body,
                    [[maybe_unused]] const loan* loans, std::index_sequence<Positions...>, Arguments&... arguments) {
  if constexpr ((has_check<Arguments> || ...)) detail::check_arguments(arguments...);
  const closure<Body, passed_as<Arguments>...> whole{
      {detail::pass_argument(arguments, borrowing<Arguments> ? loans[Positions] : loan{})}..., body};
  launch(whole);
  (detail::finish_argument(arguments, static_cast<const slot<Positions, passed_as<Arguments>>&>(whole).value, where),
   ...);
}

/// Calls `launch` with the closure of a body and its arguments. Vectors hold the results afterwards.
template <class Launch, class Body, class... Arguments>
void with_closure(const std::source_location& where, const Launch& launch, const Body& body, Arguments&... arguments) {
  constexpr std::index_sequence_for<Arguments...> positions;
  if constexpr ((borrowing<Arguments> || ...)) {
    call_loans<sizeof...(Arguments)> loans{{detail::loan_for(arguments)...}};
    open_loans(loans.each, sizeof...(Arguments));
    launch_closure(where, launch, body, loans.each, positions, arguments...);
    flush_loans(loans.each, sizeof...(Arguments));
  } else {
    launch_closure(where, launch, body, nullptr, positions, arguments...);
  }
}

/// Calls `use()`, in which the vectors and spans among `values` may be borrowed one by one, however they overlap.
template <class Use, class... Values>
void with_joint_borrow(const Use& use, Values&... values) {
  if constexpr (((borrowing<Values> ? 1 : 0) + ...) > 1) {
    call_loans<sizeof...(Values)> loans{{detail::loan_for(values)...}};
    open_loans(loans.each, sizeof...(Values), true);
    use();
  } else {
    use();
  }
}

}  // namespace par::detail
