// Reads a body's parameter types. Arguments go in braces, which an `auto` parameter cannot take,
// so a generic body is never instantiated with a type that it will not get.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/task.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace par::detail {

/// Converts to T and to nothing else.
template <class T>
struct exactly {
  template <std::same_as<T> U>
  PAR_FN operator U() const;
};

template <class T>
PAR_FN const T& any_value();

// These two are functions of both sides, because anywhere else clang hides a `__device__` operator.
template <class Body, class Probe, class... Before, class... After>
PAR_FN constexpr bool takes_between(type_list<Before...>, type_list<After...>) {
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): nothing is converted; it only asks whether the call compiles
  return requires { any_value<Body>()(any_value<Before>()..., {any_value<Probe>()}, any_value<After>()...); };
}

template <class Body, class... Values>
PAR_FN constexpr bool takes() {
#if PAR_DETAIL_CLANG_GPU
  return requires(Body& body) { body(any_value<Values>()...); };
#else
  return std::is_invocable_v<Body&, const Values&...>;
#endif
}

template <class Body, class... Values>
PAR_FN constexpr bool takes_all(type_list<Values...>) {
  return takes<Body, Values...>();
}

/// The `Known` types, and then those of the arguments that the body receives.
template <class Known, class... Arguments>
struct parameter_types : std::type_identity<Known> {};
template <class... Known, class Argument, class... Rest>
struct parameter_types<type_list<Known...>, Argument, Rest...>
    : parameter_types<std::conditional_t<hidden_argument<Argument>, type_list<Known...>,
                                         type_list<Known..., typename delivered<Argument>::type>>,
                      Rest...> {};

/// Whether the body takes `{Probe}` in place of the parameter at `Position`.
template <class Body, class Probe, std::size_t Position, class... Before, class Next, class... After>
PAR_FN constexpr bool takes_at(type_list<Before...>, type_list<Next, After...>) {
  if constexpr (sizeof...(Before) == Position) {
    return takes_between<Body, Probe>(type_list<Before...>{}, type_list<After...>{});
  } else {
    return takes_at<Body, Probe, Position>(type_list<Before..., Next>{}, type_list<After...>{});
  }
}

template <class Body, class Parameters, std::size_t Position, class... Candidates>
struct first_taken {
  using type = index_t;
};

template <class Body, class Parameters, std::size_t Position, class Candidate, class... Others>
struct first_taken<Body, Parameters, Position, Candidate, Others...>
    : std::conditional_t<takes_at<Body, exactly<Candidate>, Position>(type_list<>{}, Parameters{}),
                         std::type_identity<Candidate>, first_taken<Body, Parameters, Position, Others...>> {};

template <class Closure, class Leading>
struct parameters_of;

/// The parameters of a body that is called with values of the `Leading` types, then its arguments.
template <std::size_t... Positions, class Body, class... Arguments, class... Leading>
struct parameters_of<basic_closure<std::index_sequence<Positions...>, Body, Arguments...>, type_list<Leading...>> {
  using closure_type = basic_closure<std::index_sequence<Positions...>, Body, Arguments...>;
  using all = typename parameter_types<type_list<Leading...>, Arguments...>::type;
  static constexpr std::size_t leading_count = sizeof...(Leading);

  static constexpr bool callable = takes_all<const Body>(all{});
  static constexpr bool callable_if_mutable = takes_all<Body>(all{});

  /// The integer type that the body takes for an axis.
  template <std::size_t Axis>
  using index_type =
      typename first_taken<Body, all, Axis, long, int, unsigned long, unsigned, long long, unsigned long long, short,
                           unsigned short, signed char, unsigned char, char, bool>::type;

  PAR_FN static word_set read_only_words([[maybe_unused]] const closure_type& closure) {
    word_set words;
    (words.add(closure.template offset_of<Positions, Arguments>(closure), only_reads<Positions, Arguments>() ? 1 : 0),
     ...);
    return words;
  }

 private:
  template <std::size_t Position, class Argument>
  PAR_FN static constexpr bool only_reads() {
    if constexpr (any_handle<Argument>) {
      constexpr std::size_t number = (leading_count + ... + (Positions < Position && !hidden_argument<Arguments>));
      return takes_at<Body, decltype(any_value<Argument>().read_only()), number>(type_list<>{}, all{});
    } else {
      return false;
    }
  }
};

template <int Count, class... Indices>
struct repeated_index : repeated_index<Count - 1, index_t, Indices...> {};

template <class... Indices>
struct repeated_index<0, Indices...> {
  using type = type_list<Indices...>;
  template <class First>
  using after = type_list<First, Indices...>;
};

/// The leading parameters of a loop's body.
template <int Rank>
using indices_of_rank = typename repeated_index<Rank>::type;

template <class Closure, int Rank, std::size_t Axis>
using index_type_of = typename parameters_of<Closure, indices_of_rank<Rank>>::template index_type<Axis>;

template <class Index>
PAR_FN constexpr index_t highest_index() {
  if constexpr (std::is_same_v<Index, bool>) return 1;
  constexpr int value_bits = 8 * sizeof(Index) - (std::is_signed_v<Index> ? 1 : 0);
  return INT64_MAX >> (value_bits >= 63 ? 0 : 63 - value_bits);
}

template <class Index>
PAR_FN constexpr index_t lowest_index() {
  return std::is_signed_v<Index> ? -highest_index<Index>() - 1 : 0;
}

/// The last leading parameters are the indices, one for each of the `Axes`.
template <class Closure, class Leading, std::size_t... Axes>
PAR_FN signature signature_of(const Closure& closure, std::index_sequence<Axes...>) {
  using parameters = parameters_of<Closure, Leading>;
  [[maybe_unused]] constexpr std::size_t first = parameters::leading_count - sizeof...(Axes);
  return {{lowest_index<typename parameters::template index_type<first + Axes>>()...},
          {highest_index<typename parameters::template index_type<first + Axes>>()...},
          parameters::read_only_words(closure)};
}

}  // namespace par::detail
