// Whether clang lets only device code call a type. Asking never instantiates a generic lambda's body.
#pragma once

#include <par/config.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

#if PAR_DETAIL_CLANG_GPU
namespace par::detail {

struct any_argument {
  template <class T>
  PAR_FN operator T&() const;
};

struct with_call_operator {
  void operator()();
};

template <class T>
struct beside_call_operator : T, with_call_operator {};

template <class T>
concept has_call_operator =
    std::is_class_v<T> && !std::is_final_v<T> && !requires { &beside_call_operator<T>::operator(); };

/// The rival suits the object better and the arguments worse, so a call is ambiguous just when T's operator is viable.
template <class T>
struct with_rival : T {
  using T::operator();
  PAR_FN void operator()(...);
};

template <std::size_t, class Argument>
PAR_FN Argument& argument_at();

// Overload resolution leaves out the operators that the enclosing function's side cannot call.
template <class T, class Argument, std::size_t... Positions>
__host__ auto viable_on_host(std::index_sequence<Positions...>) {
  return std::bool_constant<!requires(with_rival<T>& call) {
    call.operator()(argument_at<Positions, Argument>()...);
  }>{};
}

template <class T, class Argument, std::size_t... Positions>
PAR_FN auto viable_anywhere(std::index_sequence<Positions...>) {
  return std::bool_constant<!requires(with_rival<T>& call) {
    call.operator()(argument_at<Positions, Argument>()...);
  }>{};
}

template <class T, class Argument, std::size_t Count = 1>
constexpr bool only_device_takes() {
  constexpr std::size_t most_parameters = 32;
  using positions = std::make_index_sequence<Count>;
  if constexpr (decltype(viable_anywhere<T, Argument>(positions{}))::value) {
    return !decltype(viable_on_host<T, Argument>(positions{}))::value;
  } else if constexpr (Count < most_parameters) {
    return only_device_takes<T, Argument, Count + 1>();
  } else if constexpr (std::is_same_v<Argument, any_argument>) {
    return only_device_takes<T, index_t>();  // for `std::integral auto`
  } else {
    return false;
  }
}

template <class T>
inline constexpr bool only_device_can_call = false;
template <has_call_operator T>
inline constexpr bool only_device_can_call<T> = only_device_takes<std::remove_cv_t<T>, any_argument>();

}  // namespace par::detail
#endif
