// Gives an operation every kind of space as its first parameter.
#pragma once

#include <par/config.hpp>
#include <par/detail/arguments.hpp>
#include <par/detail/body_checks.hpp>
#include <par/space.hpp>

#include <source_location>

namespace par::detail {

template <class T>
concept iterable = requires(T& values) { values.begin(); };

/// A range-v3 view or a container as a space, with the line that named it.
template <class View>
struct located_view {
  View& view;
  std::source_location where;
};

/// Its `run(over, launch, body, arguments...)` calls `launch(space, closure)`.
template <class Space>
struct lowering {
  static_assert(sizeof(Space) == 0,
                "par: a space is a count, a par::range, an ndrange or a shape(); for views, include <par/ranges.hpp>");
};

template <int Rank>
struct lowering<space<Rank>> {
  static constexpr int rank = Rank;

  template <class Launch, class Body, class... Arguments>
  static void run(const space<Rank>& over, const Launch& launch, const Body& body, Arguments&... arguments) {
    if constexpr (check_body<Body, indices_of_rank<Rank>, passed_as<Arguments>...>()) {
      with_closure([&](const auto& closure) { launch(over, closure); }, body, arguments...);
    }
  }
};

/// The body of a reduction that is given only an array.
template <class Axes>
struct element_body;

template <std::size_t... Axes>
struct element_body<std::index_sequence<Axes...>> {
  template <class Values>
  PAR_FN PAR_DETAIL_PASSES_ON auto operator()(decltype(index_t{Axes})... at, const Values& values) const {
    return values(at...);
  }
};

/// Calls `Operation::run(space, before..., body, values)` for the elements, in row-major order.
template <class Operation, class Values, class... Before>
auto run_on_elements(const Values& given, const std::source_location& where, Before&... before) {
  const auto values = detail::as_handle(given).read_only();
  constexpr int rank = decltype(values)::rank();
  const element_body<std::make_index_sequence<rank>> body;
  return Operation::run(space<rank>(values.shape(), where), before..., body, values);
}

template <class Operation, int Rank>
struct over_ranks_up_to : over_ranks_up_to<Operation, Rank - 1> {
  using over_ranks_up_to<Operation, Rank - 1>::operator();

  template <class... Rest>
  [[nodiscard]] auto operator()(const space<Rank>& over, Rest&&... rest) const {
    return Operation::run(over, rest...);
  }
};

template <class Operation>
struct over_ranks_up_to<Operation, 0> {
  void operator()() const = delete;
};

/// Calls `Operation::run(space, rest...)`.
template <class Operation>
struct over_any_space : over_ranks_up_to<Operation, max_rank> {
  using over_ranks_up_to<Operation, max_rank>::operator();
  using location = std::source_location;

  template <handle_or_host_memory Values>
  [[nodiscard]] auto operator()(const Values& values, location where = location::current()) const {
    return detail::run_on_elements<Operation>(values, where);
  }

  // A view's type is deduced, so no conversion can learn the caller's line, and no default can follow a pack.
  template <iterable View, class A>
  [[nodiscard]] auto operator()(View&& over, A&& a, location where = location::current()) const {
    return Operation::run(located_view<View>{over, where}, a);
  }
  template <iterable View, class A, class B>
  [[nodiscard]] auto operator()(View&& over, A&& a, B&& b, location where = location::current()) const {
    if constexpr (requires { Operation::takes_identity; } && handle_or_host_memory<View>) {
      return detail::run_on_elements<Operation>(over, where, a, b);
    } else {
      return Operation::run(located_view<View>{over, where}, a, b);
    }
  }
  template <iterable View, class A, class B, class C>
  [[nodiscard]] auto operator()(View&& over, A&& a, B&& b, C&& c, location where = location::current()) const {
    return Operation::run(located_view<View>{over, where}, a, b, c);
  }
  template <iterable View, class... Rest>
    requires(sizeof...(Rest) > 3)
  [[nodiscard]] auto operator()(View&& over, Rest&&... rest) const {
    return Operation::run(located_view<View>{over, location::current()}, rest...);
  }
};

}  // namespace par::detail
