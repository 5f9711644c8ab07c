// The operands of a product and its two functions, as a loop's body that works out one result.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/rule.hpp>
#include <par/detail/launch/closure.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/products/product.hpp>
#include <par/detail/reductions/narrowing.hpp>
#include <par/view.hpp>

#include <type_traits>

namespace par::detail {

PAR_DETAIL_RULE(term_takes_two, "par: a product's function must take an element of each table, and return a term")

/// The plain product, worked out in the widest of the three types.
template <class T>
struct multiply_as {
  template <class A, class B>
  PAR_FN PAR_DETAIL_INLINE auto operator()(const A& a, const B& b) const {
    if constexpr (number<T> && number<A> && number<B>) {
      using wide = decltype(T{} * as_arithmetic<A>{} * as_arithmetic<B>{});
      return static_cast<wide>(a) * static_cast<wide>(b);
    } else {
      return a * b;
    }
  }

 private:
  template <class Number>
  using as_arithmetic = std::conditional_t<std::is_arithmetic_v<Number>, Number, float>;
};

/// The axes of each view are the batch, or the layer, and then two of y, k and x.
template <class T, class A, class B, class Operation, class Term>
struct product_body {
  using total_type = T;
  using left_type = A;
  using right_type = B;

  view<const A, 3> a;
  view<const B, 3> b;
  view<T, 3> out;
  product_shape shape;
  T identity;
  /// Otherwise a total starts as its first term, and the identity is left for the join.
  bool starts_with_identity;
  Operation operation;
  Term term;

  PAR_FN PAR_DETAIL_PASSES_ON void operator()([[maybe_unused]] index_t layer, [[maybe_unused]] index_t y,
                                              [[maybe_unused]] index_t x) const {
    // Only the device pass can see into a __device__ lambda.
    if constexpr (PAR_DETAIL_DEVICE_PASS || !holds_device_lambda<product_body>) {
      const index_t z = layer % shape.batch, end = shape.first_of(layer) + shape.depth_of(layer);
      index_t k = shape.first_of(layer);
      T total = starts_with_identity ? T(identity) : start(a(z, y, k), b(z, k, x));
      for (k += starts_with_identity ? 0 : 1; k < end; ++k) total = step(total, a(z, y, k), b(z, k, x));
      out(layer, y, x) = total;
    }
  }

  PAR_FN PAR_DETAIL_PASSES_ON T start(const A& left, const B& right) const {
    term_takes_two<takes<const Term, A, B>()>();
    return value_as<T>(term(left, right));
  }
  PAR_FN PAR_DETAIL_PASSES_ON T step(const T& total, const A& left, const B& right) const {
    using operand = operand_for<T, decltype(term(left, right))>;
    return combined_as<T>(
        operation(static_cast<const operand&>(total), static_cast<const operand&>(start(left, right))));
  }
};

}  // namespace par::detail
