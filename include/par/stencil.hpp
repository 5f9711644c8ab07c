// Stencils: each element's new value comes from its neighbours.
#pragma once

#include <par/array.hpp>
#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/launch/body_checks.hpp>
#include <par/detail/stencils/stencil_code.hpp>
#include <par/par.hpp>
#include <par/window.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <source_location>
#include <type_traits>

namespace par {

/// What lies outside `abc`.
namespace edge {

enum rule : std::uint8_t {
  /// Nothing: the elements within the radius of the border are copied.
  keep,
  /// `aa|abc|cc`
  clamp,
  /// `bc|abc|ab`
  wrap,
  /// `cb|abc|ba`
  mirror
};

/// `vv|abc|vv`
template <class T>
struct constant {
  explicit constant(const T& v) : value(v) {}
  T value;
};

}  // namespace edge

/// Stop at the first multiple of `every` whose last step changed no element by more than `tolerance`, or made a NaN.
/// Otherwise stop after `most` steps.
struct until {
  double tolerance;
  index_t most;
  index_t every = 16;
};

struct iteration_end {
  index_t steps;
  /// The largest in the last step.
  double change;
};

namespace detail {

/// A real number may be rounded. Any other change would show the body another value than the user gave.
template <class T, class V>
T constant_as(const V& value) {
  if constexpr (number<T> && (number<V> || fractional<V>)) {
    using limits = std::numeric_limits<T>;
    const auto given = static_cast<long double>(+value);
    const bool is_in_range =
        given >= static_cast<long double>(+limits::lowest()) && given <= static_cast<long double>(+(limits::max)());
    if (real<T> ? !is_in_range && std::isfinite(given) : !is_in_range || given != std::trunc(given))
      refuse_constant(given);
  }
  return static_cast<T>(value);
}

/// Any of par::edge, for an array of T.
template <class T>
struct edge_for {
  edge_for(edge::rule plain) : rule(static_cast<edge_rule>(plain)), outside(zero_bits<T>()) {}
  template <casts_to<T> V>
  edge_for(const edge::constant<V>& filled) : rule(edge_rule::constant), outside(constant_as<T>(filled.value)) {}

  edge_rule rule;
  T outside;
};

template <class T>
using edge_of = edge_for<std::remove_const_t<std::type_identity_t<T>>>;

PAR_DETAIL_RULE(body_takes_window,
                "par: a stencil's body takes auto, or a par::window<T, Rank, R> of its array and radius, and cannot "
                "be mutable")

template <class Closure>
constexpr bool check_stencil() {
  using body = typename Closure::body_type;
  static_assert(Closure::radius >= 0, "par: a stencil's radius cannot be negative");
  static_assert(Closure::rank <= 3, "par: a stencil's arrays have 1 to 3 axes");
  static_assert(!std::is_const_v<typename Closure::to_type>, "par: a stencil cannot write a read-only array");
  if constexpr ((PAR_DETAIL_DEVICE_PASS || !is_device_lambda<body>) && !is_bare_function<body>) {
    if constexpr (body_takes_window<takes<const body, typename Closure::window_type>()>())
      return check_body<body, type_list<typename Closure::window_type>>();
    return false;
  } else {
    return check_body<body, type_list<typename Closure::window_type>>();
  }
}

inline namespace PAR_DETAIL_COMPILER {

/// An array that takes steps, with the second one that they need.
template <int Radius, class T, int Rank, class Body>
class stepper {
  using closure_type = stencil_closure<T, T, Rank, Radius, Body>;

 public:
  static constexpr bool is_valid = check_stencil<closure_type>();

  stepper(const view<T, Rank>& u, const edge_of<T>& edge, const Body& body, const std::source_location& where)
      : closure_{{body}, u, spare_for(u, std::make_integer_sequence<int, Rank>{}), {}, edge.outside, edge.rule},
        where_(where) {}

  void advance(index_t steps, bool measures = false) const {
    const stencil_code& code = once([] { return compile_stencil<closure_type>(); });
    launch_steps({&code.body, &closure_, where_}, code, layout_of(closure_.from), steps, measures);
  }

  double advance_and_measure(index_t steps) {
    closure_.change = array<unsigned long long>(1);
    advance(steps, true);
    return std::bit_cast<double>(closure_.change.get(0));
  }

 private:
  /// Its rows start on multiples of 16 bytes, whatever those of `u` do.
  template <int... Axes>
  static view<T, Rank> spare_for(const view<T, Rank>& u, std::integer_sequence<int, Axes...>) {
    const index_t width = u.extent(Rank - 1), pitch = width < 64 ? width : (width + 15) / 16 * 16;
    return par::empty<T>((Axes == Rank - 1 ? pitch : u.extent(Axes))...).slice(range(u.extent(Axes))...);
  }

  closure_type closure_;
  std::source_location where_;
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// Each element of `to` becomes `body(window)`, where the window shows `from` up to `Radius` away. The body writes
/// nothing. The arrays have one shape, and do not overlap.
template <int Radius, class From, class To, int Rank, int ToRank, bool FromStrided, bool ToStrided, class Body>
void stencil(const detail::array_base<From, Rank, FromStrided>& from,
             const detail::array_base<To, ToRank, ToStrided>& to, const detail::edge_of<From>& edge, const Body& body,
             std::source_location where = PAR_DETAIL_HERE) {
  using closure_type = detail::stencil_closure<const From, To, Rank, Radius, Body>;
  static_assert(Rank == ToRank, "par: a stencil's two arrays must have the same number of axes");
  if constexpr (Rank == ToRank && detail::check_stencil<closure_type>()) {
    if (!closure_type::can_keep && edge.rule == detail::edge_rule::keep) detail::refuse_keep(where);
    const detail::stencil_code& code = detail::once([] { return detail::compile_stencil<closure_type>(); });
    const closure_type closure{{body}, from, to, {}, edge.outside, edge.rule};
    detail::launch_stencil({&code.body, &closure, where, reference_of(to).owner, detail::bytes_of(to)}, code,
                           {reference_of(from), layout_of(from)}, {reference_of(to), layout_of(to)});
  }
}

/// Takes that many steps of the stencil, several at once where that is faster. The body may then run more than once
/// for an element, and must not use `u` but through its window.
template <int Radius, class T, int Rank, bool Strided, detail::integer Count, class Body>
void iterate(const detail::array_base<T, Rank, Strided>& u, Count steps, const detail::edge_of<T>& edge,
             const Body& body, std::source_location where = PAR_DETAIL_HERE) {
  using stepper = detail::stepper<Radius, T, Rank, Body>;
  if constexpr (stepper::is_valid) {
    detail::check_steps(detail::to_index(steps), where);
    stepper(u, edge, body, where).advance(detail::to_index(steps));
  }
}

/// It waits for the device at each check.
template <int Radius, class T, int Rank, bool Strided, class Body>
iteration_end iterate(const detail::array_base<T, Rank, Strided>& u, const until& stop, const detail::edge_of<T>& edge,
                      const Body& body, std::source_location where = PAR_DETAIL_HERE) {
  static_assert(detail::number<std::remove_const_t<T>>,
                "par: until compares numbers; for other elements, take a count of steps and then a par::maximum");
  using stepper = detail::stepper<Radius, T, Rank, Body>;
  iteration_end end{0, 0};
  if constexpr (stepper::is_valid) {
    detail::check_until(stop.tolerance, stop.most, stop.every, where);
    for (stepper grid(u, edge, body, where); end.steps < stop.most;) {
      const index_t steps = stop.every < stop.most - end.steps ? stop.every : stop.most - end.steps;
      end = {end.steps + steps, grid.advance_and_measure(steps)};
      if (!(end.change > stop.tolerance)) break;
    }
  }
  return end;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
