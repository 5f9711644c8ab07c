// One value from all the indices of a space. Each is called as `(space, body, arguments...)`, like for_each, and
// waits for its result. The same values give the same bits on every run and device.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/detail/launch/front_door.hpp>
#include <par/detail/reductions/candidates.hpp>
#include <par/detail/reductions/run_reduction.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstdint>
#include <optional>
#include <type_traits>

namespace par {

/// A value, and the index that gave it.
template <class T>
struct indexed {
  T value;
  index_t index;

  friend bool operator==(const indexed&, const indexed&) = default;
};

namespace detail {

template <class T>
struct keep_candidate {
  using type = indexed<compared_as<T>>;
  template <class Result>
  PAR_FN PAR_DETAIL_INLINE static type of(const Result& result, index_t index) {
    return {candidate_as<T>(result), index};
  }
};

struct keep_match : keep_candidate<bool> {
  static bool is_final(const type& found) { return found.value; }
};

/// Whether the body's result is `Wanted`.
template <bool Wanted>
struct keep_witness {
  using type = bool;
  template <class Result, class... Indices>
  PAR_FN PAR_DETAIL_INLINE static bool of(const Result& result, Indices... /*at*/) {
    return value_as<bool>(result) == Wanted;
  }
  static bool is_final(bool found) { return found; }
};

struct keep_count {
  using type = index_t;
  template <class Result, class... Indices>
  PAR_FN PAR_DETAIL_INLINE static index_t of(const Result& result, Indices... /*at*/) {
    return value_as<bool>(result) ? 1 : 0;
  }
};

struct earlier_match {
  PAR_FN indexed<bool> operator()(indexed<bool> a, indexed<bool> b) const { return a.value ? a : b; }
};

template <bool Lowest>
struct extreme_indexed {
  template <class T>
  PAR_FN PAR_DETAIL_INLINE indexed<T> operator()(indexed<T> a, indexed<T> b) const {
    const auto x = leading_part(a.value), y = leading_part(b.value);
    const bool x_is_nan = is_nan(x), tied = x == y || (x_is_nan && is_nan(y));
    const std::int32_t x_rest = rest_of(a.value), y_rest = rest_of(b.value);
    const bool wins_tie = x_rest == y_rest ? a.index < b.index : extreme<Lowest>::beats(x_rest, y_rest);
    return (tied ? wins_tie : x_is_nan || extreme<Lowest>::beats(x, y)) ? a : b;
  }
};

template <bool Lowest, class T>
struct tree_rules<extreme_indexed<Lowest>, indexed<T>> : exact_rules<indexed<T>> {};

/// No range reaches this index, so it loses every tie.
template <class T, bool Lowest>
PAR_FN constexpr indexed<T> no_extreme() {
  return {T{extreme<Lowest>::template identity<decltype(leading_part(T{}))>()}, INT64_MAX};
}

template <class T>
PAR_FN PAR_DETAIL_INLINE index_t index_of_best(const indexed<T>& best) {
  return best.index == INT64_MAX ? -1 : best.index;
}

template <class T>
PAR_FN PAR_DETAIL_INLINE indexed<T> as_indexed_result(const indexed<compared_as<T>>& best) {
  return {with_standard_nan(static_cast<T>(leading_part(best.value))), index_of_best(best)};
}

PAR_DETAIL_RULE(compares_numbers,
                "par: minimum, maximum, argmin and argmax take an integer type, half, bfloat16, float or double; for "
                "other types use par::reduce")
PAR_DETAIL_RULE(has_one_axis,
                "par: argmin, argmax and find_first take one axis; loop over a.flat() and divide the index")

template <class T>
PAR_FN constexpr T identity_of(add /*operation*/) {
  static_assert(!std::is_same_v<T, bool>, "par: a sum of bools is count_if or any_of, or a sum of integers");
  return T{};
}
template <class T, bool Lowest>
PAR_FN constexpr T identity_of(extreme<Lowest> /*operation*/) {
  if constexpr (compares_numbers<number<T>>()) return extreme<Lowest>::template identity<T>();
}

inline namespace PAR_DETAIL_COMPILER {

struct any_reduction {
  template <class Space, class T, class... Rest>
  static T run(const Space& over, const T& identity, Rest&... rest) {
    return with_standard_nan(reduce_over<keep_value<T>>(over, identity, rest...));
  }
};

template <class T, class Operation>
struct standard_reduction {
  template <class Space, class... Rest>
  static T run(const Space& over, Rest&... rest) {
    return with_standard_nan(reduce_over<keep_value<T>>(over, identity_of<T>(Operation{}), Operation{}, rest...));
  }
};

template <class T, bool Lowest>
struct indexed_reduction {
  template <class Space, class... Rest>
  static indexed<T> run(const Space& over, Rest&... rest) {
    compares_numbers<number<T>>();
    has_one_axis<lowering<Space>::rank == 1>();
    return as_indexed_result<T>(
        reduce_over<keep_candidate<T>>(over, no_extreme<compared_as<T>, Lowest>(), extreme_indexed<Lowest>{}, rest...));
  }
};

struct count_reduction {
  template <class Space, class... Rest>
  static index_t run(const Space& over, Rest&... rest) {
    return reduce_over<keep_count>(over, 0, add{}, rest...);
  }
};

/// Gives `Wanted` if the body does anywhere.
template <bool Wanted>
struct witness_search {
  template <class Space, class... Rest>
  static bool run(const Space& over, Rest&... rest) {
    return reduce_over<keep_witness<Wanted>>(over, false, extreme<false>{}, rest...) == Wanted;
  }
};

struct first_search {
  template <class Space, class... Rest>
  static std::optional<index_t> run(const Space& over, Rest&... rest) {
    has_one_axis<lowering<Space>::rank == 1>();
    const indexed<bool> found = reduce_over<keep_match>(over, {false, 0}, earlier_match{}, rest...);
    return found.value ? std::optional(found.index) : std::nullopt;
  }
};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

/// `reduce(space, identity, operation, body, arguments...)`. The operation must be associative.
inline constexpr detail::over_any_space<detail::any_reduction, 2> reduce{};

/// Added in pairs, so the rounding error grows with the logarithm of the length.
template <class T>
inline constexpr detail::over_any_space<detail::standard_reduction<T, detail::add>> sum{};

/// Any NaN gives NaN. An empty space gives infinity, or the far end of an integer type.
template <class T>
inline constexpr detail::over_any_space<detail::standard_reduction<T, detail::extreme<true>>> minimum{};
template <class T>
inline constexpr detail::over_any_space<detail::standard_reduction<T, detail::extreme<false>>> maximum{};

/// An `indexed<T>`. A NaN wins, a tie gives the lowest index, and an empty space gives the index -1.
template <class T>
inline constexpr detail::over_any_space<detail::indexed_reduction<T, true>> argmin{};
template <class T>
inline constexpr detail::over_any_space<detail::indexed_reduction<T, false>> argmax{};

inline constexpr detail::over_any_space<detail::count_reduction> count_if{};

/// These three may skip indices once they know the answer. find_first gives a `std::optional<index_t>`.
inline constexpr detail::over_any_space<detail::witness_search<true>> any_of{};
inline constexpr detail::over_any_space<detail::witness_search<false>> all_of{};
inline constexpr detail::over_any_space<detail::first_search> find_first{};

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
