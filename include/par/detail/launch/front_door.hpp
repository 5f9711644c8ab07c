// How every operation takes its space and its arguments, and learns its caller's line.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/launch/arguments.hpp>
#include <par/detail/launch/body_checks.hpp>
#include <par/jagged_view.hpp>
#include <par/space.hpp>

#include <source_location>
#include <type_traits>
#include <utility>

// No default argument can follow a pack. So the arguments fill slots, the caller's line is the default of the last
// slot, and the pack comes after that. Only a call with 16 arguments or more loses its line.
// clang-format off
#define PAR_DETAIL_SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14)
// clang-format on
#define PAR_DETAIL_SLOT_TYPE(k) class A##k = ::par::detail::vacant_slot,
#define PAR_DETAIL_SLOT(k) A##k &&a##k = {},
#define PAR_DETAIL_SLOT_NAME(k) a##k,
#define PAR_DETAIL_ARGUMENT_TYPES \
  PAR_DETAIL_SLOTS(PAR_DETAIL_SLOT_TYPE) class Line = ::par::detail::caller, class... More
#define PAR_DETAIL_ARGUMENTS PAR_DETAIL_SLOTS(PAR_DETAIL_SLOT) Line &&line = {}, More && ... more
#define PAR_DETAIL_GIVEN PAR_DETAIL_SLOTS(PAR_DETAIL_SLOT_NAME) line, more...

namespace par::detail {

struct vacant_slot {};

struct caller : std::source_location {
  caller(std::source_location where = PAR_DETAIL_HERE) : source_location(where) {}
};

template <std::size_t... Positions, class... Given>
auto in_slots(std::index_sequence<Positions...>, Given&... given) {
  struct all : slot<Positions, Given&>... {};
  return all{{given}...};
}

template <std::size_t Position, class T>
T& given_at(const slot<Position, T&>& held) {
  return held.value;
}

/// Calls `use(where, arguments...)` for PAR_DETAIL_GIVEN. A std::source_location at their end stands for the line.
template <class Use, class... Given>
auto with_caller(const Use& use, Given&... given) {
  constexpr std::size_t lines = (std::is_base_of_v<std::source_location, Given> + ...);
  constexpr std::size_t count = sizeof...(Given) - lines - (std::is_same_v<Given, vacant_slot> + ...);
  const auto all = detail::in_slots(std::index_sequence_for<Given...>{}, given...);
  std::source_location where = PAR_DETAIL_HERE;
  if constexpr (lines > 0) where = detail::given_at<(lines > 1 ? count : sizeof...(Given) - 1)>(all);
  return [&]<std::size_t... Kept>(std::index_sequence<Kept...>) {
    return use(where, detail::given_at<Kept>(all)...);
  }(std::make_index_sequence<count>{});
}

/// Counts go by value, so that they may be bit-fields, or constants that have no definition.
template <class T>
concept no_count = !axis<std::remove_cvref_t<T>>;

/// A space other than plain indices, with the line that named it.
template <class Space>
struct located {
  Space& space;
  std::source_location where;
};

template <class Given>
auto locate(Given& over, const std::source_location& where) {
  using plain = std::remove_cv_t<Given>;
  if constexpr (axis<plain>) {
    return space<1>(over, where);
  } else if constexpr (requires { requires std::is_same_v<plain, ndrange<plain::rank()>>; }) {
    return space<plain::rank()>(over, where);
  } else if constexpr (requires { typename plain::is_space; }) {
    return located<const plain>{over, where};
  } else {
    return located<Given>{over, where};
  }
}

PAR_DETAIL_RULE(count_is_whole, "par: a count must be an integer; write 1'000'000 and not 1e6")
PAR_DETAIL_RULE(space_is_known,
                "par: a loop runs over indices; write par::for_each(a.size(), [=] __device__ (int i) { ... }), or "
                "include <par/ranges.hpp> to run over the elements of an array")

template <bool TakesIndices, class Space, class Argument>
decltype(auto) within([[maybe_unused]] const Space& over, Argument& argument) {
  if constexpr (TakesIndices && requires { passing_of<Argument>::within(argument, over); }) {
    return passing_of<Argument>::within(argument, over);
  } else {
    return argument;
  }
}

// Each compiler has its own lowerings, since they start loops.
inline namespace PAR_DETAIL_COMPILER {

/// The one trait through which a kind of space takes part. It has a `rank`, and `run(over, launch, body,
/// arguments...)`, which ends in `launch(space, closure)`. Every launcher takes plain indices. A space that stays
/// itself has `for_each(over, closure)`, `reduce_into(results, over, closure)` or both, which launchers call for it.
template <class Space>
struct lowering {
  static constexpr bool is_fraction = std::is_floating_point_v<std::remove_reference_t<decltype(Space::space)>>;
  using refusal = decltype(count_is_whole<!is_fraction>() && space_is_known<is_fraction>());
  static constexpr int rank = 1;
  static void run(const auto&... /*mistake*/) {}
};

/// For a space that stays itself, and whose body takes the `Leading` types before its arguments.
template <int Rank, class Leading = indices_of_rank<Rank>>
struct basic_lowering {
  static constexpr int rank = Rank;

  template <class Space, class Launch, class Body, class... Arguments>
  static void run(const Space& over, const Launch& launch, const Body& body, Arguments&... arguments) {
    if constexpr (check_body<Body, Leading, passed_as<Arguments>...>()) {
      constexpr bool takes_indices = std::is_same_v<Leading, indices_of_rank<Rank>>;
      with_closure(
          over.where, [&](const auto& closure) { launch(over, closure); }, body,
          detail::within<takes_indices>(over, arguments)...);
    }
  }
};

template <int Rank>
struct lowering<space<Rank>> : basic_lowering<Rank> {};

}  // namespace PAR_DETAIL_COMPILER

/// Calls `operation(space, arguments...)` for PAR_DETAIL_GIVEN.
template <class Operation, class Space, class... Given>
auto enter(const Operation& operation, Space& over, Given&... given) {
  return detail::with_caller([&](const std::source_location& where,
                                 auto&... arguments) { return operation(detail::locate(over, where), arguments...); },
                             given...);
}

/// A function object that is called as `(space, arguments...)`, and passes those and the caller's line to `Operation`.
template <class Operation>
struct front_door {
  template <axis Count, PAR_DETAIL_ARGUMENT_TYPES>
  [[nodiscard]] auto operator()(Count over, PAR_DETAIL_ARGUMENTS) const {
    return detail::enter(Operation{}, over, PAR_DETAIL_GIVEN);
  }
  template <no_count Space, PAR_DETAIL_ARGUMENT_TYPES>
  [[nodiscard]] auto operator()(Space&& over, PAR_DETAIL_ARGUMENTS) const {
    return detail::enter(Operation{}, over, PAR_DETAIL_GIVEN);
  }
};

}  // namespace par::detail
