// How the table of `accumulate` becomes an accumulator, and how totals of floats get back into it.
#pragma once

#include <par/array.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/for_each.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <source_location>
#include <type_traits>
#include <utility>

namespace par {

template <class T, int Rank = 1>
class accumulator;

namespace detail {

/// A float stops growing at 2^24 times what is added to it, and a half far sooner. So a loop adds such numbers up in
/// a table of doubles, which goes into the user's table afterwards.
template <class T>
concept adds_up_as_double = real<T> && sizeof(T) < sizeof(double);

template <class T>
using total_of = std::conditional_t<adds_up_as_double<T>, double, T>;

template <class Axes>
struct add_totals;

template <std::size_t... Axes>
struct add_totals<std::index_sequence<Axes...>> {
  /// It swaps atomically, since the loop may be inside another, whose other indices add to the table too.
  template <class T, int Rank>
  PAR_FN void operator()(decltype(index_t{Axes})... at, const view<T, Rank>& table,
                         const view<const double, Rank>& totals) const {
    const double more = totals(at...);
    if (more == 0) return;
    T& bin = table(at...);
    for (T seen = load_relaxed(bin);;) {
      const T found = compare_and_swap(bin, seen, static_cast<T>(static_cast<double>(seen) + more));
      if (same_bits<bits_type<T>>(found) == same_bits<bits_type<T>>(seen)) return;
      seen = found;
    }
  }
};

// Each compiler has its own type, since `finish` starts a loop.
inline namespace PAR_DETAIL_COMPILER {

/// `Table` is a const view, or a reference to a vector or a span.
template <class Table>
struct table_argument {
  Table table;
};

}  // namespace PAR_DETAIL_COMPILER

template <class Table>
struct passing<table_argument<Table>> {
  using given = std::remove_reference_t<Table>;
  using T = typename passed_as<given>::element_type;
  static constexpr int rank = passed_as<given>::rank();
  using type = accumulator<T, rank>;

  static loan lend(const table_argument<Table>& argument)
    requires borrowing<given>
  {
    return loan_for(argument.table);
  }

  static type pass(const table_argument<Table>& argument, const loan& memory) {
    const view<T, rank> table = pass_argument(argument.table, memory);
    if constexpr (adds_up_as_double<T>) {
      return {table, array<double, rank>(table.shape())};
    } else {
      return {table, {}};
    }
  }

  static void finish(const auto& /*given*/, const type& passed, const std::source_location& where)
    requires adds_up_as_double<T>
  {
    const view<T, rank> table = passed.table_;
    par::for_each(table.shape(), add_totals<std::make_index_sequence<rank>>{}, table, passed.totals().read_only(),
                  where);
  }
};

}  // namespace detail
}  // namespace par
