// A table that every index of a loop adds into.
#pragma once

#include <par/config.hpp>
#include <par/detail/counters/adding_operators.hpp>
#include <par/detail/counters/table_argument.hpp>
#include <par/detail/counters/table_stage.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/streamed.hpp>
#include <par/view.hpp>

#include <type_traits>

namespace par {

/// What a body gets for `accumulate(table)`. It only adds: `counts[k] += v`, `counts(y, x) -= v`, `++counts[k]`.
template <class T, int Rank>
class accumulator {
  static_assert(detail::number<T> && !std::is_same_v<T, bool>,
                "par: accumulate takes a writable table of integers, half, bfloat16, float or double");
  using total = detail::total_of<T>;
  using stage = detail::table_stage<accumulator, T, total>;

 public:
  using value_type = T;

  class [[nodiscard("an accumulator's element cannot be read; add to it")]] bin
      : public detail::adding_operators<bin, T> {
    friend detail::adding_operators<bin, T>;
    friend accumulator;
    PAR_FN PAR_DETAIL_INLINE bin(const accumulator& table, total& target, index_t key)
        : table_(table), target_(target), key_(key) {}
    PAR_FN PAR_DETAIL_INLINE void add(T value) const { stage::add_to(table_, target_, key_, value); }

    const accumulator& table_;
    total& target_;
    index_t key_;
  };

  template <detail::integer Index>
  PAR_FN PAR_DETAIL_INLINE bin operator[](Index i) const {
    return (*this)(i);
  }

  template <detail::integer... Indices>
  PAR_FN PAR_DETAIL_INLINE bin operator()(Indices... indices) const {
    index_t key = 0;
    int axis = 0;
    ((key = key * table_.extent(axis++) + static_cast<index_t>(indices)), ...);
    // The user's table is indexed in any case, so that its bounds and its other uses are checked.
    if constexpr (detail::adds_up_as_double<T>) static_cast<void>(table_(indices...));
    return {*this, totals()(indices...), key};
  }

  PAR_FN index_t size() const { return table_.size(); }
  PAR_FN index_t extent(int axis) const { return table_.extent(axis); }

 private:
  friend stage;
  template <class>
  friend struct detail::passing;
  using doubles = std::conditional_t<detail::adds_up_as_double<T>, view<total, Rank>, detail::nothing>;

  accumulator(const view<T, Rank>& table, const doubles& totals) : table_(table, detail::adding), doubles_(totals) {}

  PAR_FN PAR_DETAIL_INLINE const view<total, Rank>& totals() const {
    if constexpr (detail::adds_up_as_double<T>) {
      return doubles_;
    } else {
      return table_;
    }
  }

  detail::promised<view<T, Rank>> table_;
  doubles doubles_;
  detail::stage_memory memory_;
};

template <class T, int Rank>
struct detail::passing<accumulator<T, Rank>> {
  using stage = typename accumulator<T, Rank>::stage;
};

/// The memory of its stage overlaps no array.
template <class T, int Rank>
inline constexpr bool pointer_free<accumulator<T, Rank>> = true;

inline namespace PAR_DETAIL_COMPILER {

/// An argument for a loop. Afterwards the table holds its old values plus the sums. Floats add in no fixed order.
template <class T, int Rank, bool Strided>
[[nodiscard]] detail::table_argument<const view<T, Rank>> accumulate(
    const detail::array_base<T, Rank, Strided>& table) {
  return {table};
}

template <class T>
[[nodiscard]] detail::table_argument<const view<T>> accumulate(vector<T>& table) {
  return {table};
}

template <detail::lent Values>
[[nodiscard]] detail::table_argument<Values&> accumulate(Values& table) {
  return {table};
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
