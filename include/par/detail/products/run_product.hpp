// Compiles a product for each device, and hands it to the library.
#pragma once

#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/base/once.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/loops/host_loop.hpp>
#include <par/detail/products/host_product.hpp>
#include <par/detail/products/product_body.hpp>
#include <par/detail/products/product_kernels.hpp>
#include <par/reduce_into.hpp>

#include <algorithm>
#include <source_location>
#include <type_traits>

namespace par::detail {

template <class Table>
concept table_or_batch = any_handle<Table> && (Table::rank() == 2 || Table::rank() == 3);

/// With three axes. A table of two serves every product of a batch.
template <class T, table_or_batch Table>
view<T, 3> as_batch(const Table& table, index_t batch) {
  view<T, Table::rank()> whole = table;
  if constexpr (Table::rank() == 3) {
    return whole;
  } else {
    return {reference_of(whole),
            {{{batch, whole.extent(0), whole.extent(1)}}, {{0, whole.stride(0), whole.stride(1)}}}};
  }
}

inline namespace PAR_DETAIL_COMPILER {

template <class Closure>
PAR_DETAIL_PER_MODULE product_code compile_product() {
  static site memory;
  product_code code{make_body_type<Closure, indices_of_rank<3>, 3>(memory), nullptr, nullptr, {}};
  if constexpr (Closure::runs_on_host) {
    code.run_index = host_loop<Closure, 3>::run_index;
    code.run_part = [](const void* closure, const product_part& part) {
      with_wide_vectors([&]() PAR_DETAIL_FLATTEN {
        with_bound_copy<Closure>(closure, [&](const Closure& own) PAR_DETAIL_FLATTEN {
          host_product<typename Closure::body_type>::run(own.body, part);
        });
      });
    };
  }
#if PAR_DETAIL_GPU_COMPILER
  code.kernels[0] = reinterpret_cast<const void*>(&product_by_result<Closure>);
  code.kernels[1] = tiled_product_address<Closure, 0>();
  code.kernels[2] = tiled_product_address<Closure, 1>();
  code.kernels[3] = tiled_product_address<Closure, 2>();
#endif
  return code;
}

template <class Body>
void launch_product_body(const closure<Body>& whole, const std::source_location& where) {
  const product_code& code = once([] { return compile_product<closure<Body>>(); });
  const Body& body = whole.body;
  index_t longest = 0;
  for (const index_t stride : {body.a.stride(1), body.a.stride(2), body.b.stride(1), body.b.stride(2)}) {
    longest = (std::max)({longest, stride, -stride});
  }
  const std::size_t written = body.out.is_contiguous() ? body.out.size() * sizeof(typename Body::total_type) : 0;
  launch_product({&code.body, &whole, where, reference_of(body.out).owner, written}, code, body.shape, longest);
}

/// Totals are of type `T`.
template <class T, class Out, class Left, class Right, class Operation, class Term>
void run_product(const Out& out, const Left& a, const Right& b, const T& identity, const Operation& operation,
                 const Term& term, const std::source_location& where) {
  using result = typename Out::element_type;
  using A = typename Left::value_type;
  using B = typename Right::value_type;
  using body = product_body<T, A, B, Operation, Term>;
  static_assert(!std::is_const_v<result>, "par: results cannot go into a read-only array");
  if constexpr (check_reduction<T, Operation>() && is_no_function<!is_bare_function<Term>>() &&
                lambda_is_marked<!is_host_only_lambda<Term>() && !is_host_only_lambda<Operation>()>() &&
                captures_fit<owns_no_host_memory<Term>>()) {
    const product_shape shape =
        shape_of_product(erase_rank(out.shape()), erase_rank(a.shape()), erase_rank(b.shape()), where);
    if (out.empty()) return;
    const view<result, 3> results = as_batch<result>(out, 1);
    const auto into = [&](const view<T, 3>& totals, bool are_final) {
      return closure<body>{{as_batch<const A>(a, shape.batch), as_batch<const B>(b, shape.batch), totals, shape,
                            identity, are_final, operation, term}};
    };
    if constexpr (std::is_same_v<T, result>) {
      const closure<body> direct = into(results, true);
      if (shape.chunks == 1 &&
          !holds_twice(closure_type_of<closure<body>>(), &direct, reference_of(results), layout_of(results))) {
        return launch_product_body<body>(direct, where);
      }
    }
    // The chunks' totals are joined afterwards. That also serves an output of another type, or one that overlaps.
    const array<const T, 4> totals = [&] {
      auto made = par::empty<T>(ndrange(shape.chunks, shape.batch, shape.height, shape.width));
      if (shape.chunks > 0)
        launch_product_body<body>(into(made.reshape(shape.layers(), shape.height, shape.width), false), where);
      return made;
    }();
    par::reduce_into<T>(results, along(0, totals.shape()), identity, operation,
                        element_body<std::make_index_sequence<4>>{}, totals, where);
  }
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
