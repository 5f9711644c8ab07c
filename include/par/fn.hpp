// Named functions as loop bodies.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/member_name.hpp>

#include <type_traits>

namespace par {
namespace detail {

/// A value is copied and not moved, because clang sees through a view's copy in time to vectorise.
template <class Parameter>
using passed_on = std::conditional_t<std::is_reference_v<Parameter>, Parameter, const Parameter&>;

// The function is part of the type, so device code calls it directly and never through a host address.
template <auto Function, class Result, class... Parameters>
struct named_function {
  PAR_FN PAR_DETAIL_PASSES_ON Result operator()(Parameters... parameters) const {
    return Function(static_cast<passed_on<Parameters>>(parameters)...);
  }
};

template <auto Function, class Result, class... Parameters>
named_function<Function, Result, Parameters...> name_function(Result (*)(Parameters...));

template <class... Types>
struct parameter_list {};

/// Calls a member function on the object that comes after the `Leading` parameters. Nothing shows how many of a
/// member's parameters are indices, so there is an overload for each number.
template <class Name, class Result, class Object, class Leading, class Rest>
struct named_member {
  struct no_call {};
  void operator()(no_call) const = delete;
};

template <class Name, class Result, class Object, class... Leading, class Next, class... Rest>
  requires(sizeof...(Leading) <= max_rank)
struct named_member<Name, Result, Object, parameter_list<Leading...>, parameter_list<Next, Rest...>>
    : named_member<Name, Result, Object, parameter_list<Leading..., Next>, parameter_list<Rest...>> {
  using named_member<Name, Result, Object, parameter_list<Leading..., Next>, parameter_list<Rest...>>::operator();

  PAR_FN PAR_DETAIL_PASSES_ON Result operator()(Leading... leading, Next last, Object& object, Rest... rest) const {
    constexpr auto member = Name::member;
    return (object.*member)(static_cast<passed_on<Leading>>(leading)..., static_cast<passed_on<Next>>(last),
                            static_cast<passed_on<Rest>>(rest)...);
  }
};

template <auto Member, class Result, class Object, class... Parameters>
named_member<member_itself<Member>, Result, Object, parameter_list<>, parameter_list<Parameters...>> name_function(
    Result (Object::*)(Parameters...));
template <auto Member, class Result, class Object, class... Parameters>
auto name_function(Result (Object::*)(Parameters...) const) {
  using name = typename const_member_name<Member>::type;
  return named_member<name, Result, const Object, parameter_list<>, parameter_list<Parameters...>>{};
}

}  // namespace detail

/// `par::fn<f>` goes wherever a lambda does. Mark `f` with PAR_FN.
/// `par::fn<&T::member>` calls `object.member(indices..., other arguments...)` on the loop's first argument.
template <auto Function>
inline constexpr decltype(detail::name_function<Function>(Function)) fn{};

}  // namespace par
