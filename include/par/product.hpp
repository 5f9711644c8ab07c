// Three loops over two tables: the matrix product, distances between all pairs, shortest paths.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/products/run_product.hpp>

#include <source_location>
#include <type_traits>

namespace par {
namespace detail {

/// Sums of 16-bit floats add up in floats, and those of small integers in ints.
template <class T>
using product_total = std::conditional_t<(number<T> && sizeof(T) < 4), std::conditional_t<real<T>, float, int>, T>;

}  // namespace detail

inline namespace PAR_DETAIL_COMPILER {

// The three are arrays or views of two axes, with any strides, and `out` may overlap the others. A third axis in front
// makes a batch, in which a table of two axes serves every product. The order of the terms depends on the shapes alone.

/// `out(y, x)` becomes `identity` joined with `term(a(y, k), b(k, x))` for each `k`, by an associative `operation`.
template <detail::table_or_batch Out, detail::table_or_batch Left, detail::table_or_batch Right, class Identity,
          class Operation, class Term>
void product_into(const Out& out, const Left& a, const Right& b, const Identity& identity, const Operation& operation,
                  const Term& term, std::source_location where = PAR_DETAIL_HERE) {
  detail::run_product(out, a, b, detail::value_as<typename Out::value_type>(identity), operation, term, where);
}

/// `out(y, x)` becomes the sum over `k` of `term(a(y, k), b(k, x))`.
template <detail::table_or_batch Out, detail::table_or_batch Left, detail::table_or_batch Right, class Term>
void product_into(const Out& out, const Left& a, const Right& b, const Term& term,
                  std::source_location where = PAR_DETAIL_HERE) {
  detail::run_product(out, a, b, detail::product_total<typename Out::value_type>{}, detail::add{}, term, where);
}

/// `out(y, x)` becomes the sum over `k` of `a(y, k) * b(k, x)`.
template <detail::table_or_batch Out, detail::table_or_batch Left, detail::table_or_batch Right>
void product_into(const Out& out, const Left& a, const Right& b, std::source_location where = PAR_DETAIL_HERE) {
  par::product_into(out, a, b, detail::multiply_as<detail::product_total<typename Out::value_type>>{}, where);
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par
