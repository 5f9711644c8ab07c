// A loop's closure together with the operation that combines its values.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/reductions/narrowing.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace par::detail {

PAR_DETAIL_RULE(body_has_result, "par: a reduction's body must return the value for its index")

/// Says what a reduction makes of the body's result at an index.
template <class T>
struct keep_value {
  using type = T;
  template <class Result, class... Indices>
  PAR_FN PAR_DETAIL_INLINE static T of(const Result& result, Indices... /*at*/) {
    return value_as<T>(result);
  }
};

/// `Rest` may add an output to the operation's closure.
template <class Keep, class Loop, int Rank, class Operation, class Rest = closure<Operation>>
struct reduction_closure : Loop {
  using value_type = typename Keep::type;
  static constexpr bool runs_on_host = Loop::runs_on_host && closure<Operation>::runs_on_host;

  Rest operation;

  PAR_DETAIL_PASSES_ON ~reduction_closure() = default;
  PAR_DETAIL_PASSES_ON reduction_closure copy_in_line() const {
    return Loop::template copy_in_line_with<reduction_closure>(operation);
  }

  template <class... Indices>
  PAR_DETAIL_PASSES_ON value_type value_on_host(const Indices&... indices) const {
    body_has_result<!std::is_void_v<decltype(this->on_host(indices...))>>();
    return Keep::of(this->on_host(indices...), indices...);
  }
  PAR_DETAIL_PASSES_ON value_type combine_on_host(const value_type& left, const value_type& right) const {
    using operand = operand_for<value_type, decltype(sample_on_host(std::make_index_sequence<Rank>{}))>;
    return combined_as<value_type>(
        operation.on_host(static_cast<const operand&>(left), static_cast<const operand&>(right)));
  }

#if PAR_DETAIL_GPU_COMPILER
  template <class... Indices>
  __device__ PAR_DETAIL_INLINE value_type value_on_device(const Indices&... indices) const {
    body_has_result<!std::is_void_v<decltype(this->on_device(indices...))>>();
    return Keep::of(this->on_device(indices...), indices...);
  }
  __device__ PAR_DETAIL_INLINE value_type combine_on_device(const value_type& left, const value_type& right) const {
    using operand = operand_for<value_type, decltype(sample_on_device(std::make_index_sequence<Rank>{}))>;
    return combined_as<value_type>(
        operation.on_device(static_cast<const operand&>(left), static_cast<const operand&>(right)));
  }
#endif

  /// For code that serves both sides.
  template <class... Indices>
  PAR_FN PAR_DETAIL_PASSES_ON value_type value_at(const Indices&... indices) const {
#if PAR_DETAIL_DEVICE_PASS
    if constexpr (std::is_same_v<value_type, nothing>)
      return static_cast<void>(this->on_device(indices...)), nothing{};
    else
      return value_on_device(indices...);
#else
    if constexpr (std::is_same_v<value_type, nothing>)
      return static_cast<void>(this->on_host(indices...)), nothing{};
    else
      return value_on_host(indices...);
#endif
  }
  PAR_FN PAR_DETAIL_PASSES_ON value_type combine(const value_type& left, const value_type& right) const {
#if PAR_DETAIL_DEVICE_PASS
    return combine_on_device(left, right);
#else
    return combine_on_host(left, right);
#endif
  }

  word_knowledge words() const {
    word_census census(Loop::words());
    census.add<Operation>(
        static_cast<std::size_t>(reinterpret_cast<const char*>(&operation) - reinterpret_cast<const char*>(this)));
    return census.result();
  }

 private:
  // These two only give the type that the body returns.
  template <std::size_t... Axes>
  decltype(auto) sample_on_host(std::index_sequence<Axes...> /*axes*/) const {
    return this->on_host(index_type_of<Loop, Rank, Axes>{}...);
  }
#if PAR_DETAIL_GPU_COMPILER
  template <std::size_t... Axes>
  __device__ decltype(auto) sample_on_device(std::index_sequence<Axes...> /*axes*/) const {
    return this->on_device(index_type_of<Loop, Rank, Axes>{}...);
  }
#endif
};

template <class Keep, class Loop, int Rank, class Operation, class Rest, class Leading>
struct parameters_of<reduction_closure<Keep, Loop, Rank, Operation, Rest>, Leading> : parameters_of<Loop, Leading> {};

}  // namespace par::detail
