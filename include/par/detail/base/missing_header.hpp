// Tells a user of <par/par.hpp> alone where par::sort is.
#pragma once

#include <par/detail/base/rule.hpp>

namespace par {
namespace detail {

PAR_DETAIL_RULE(
    sort_is_declared,
    "par: sort needs #include <par/algorithms.hpp>, and takes a whole array, view or vector: par::sort(values)")

/// Converts from anything, so that any other overload is a better match.
struct anything {
  template <class T>
  anything(const T& /*value*/) {}
};

}  // namespace detail

template <bool IsDeclared = false>
auto sort(detail::anything /*values*/, detail::anything /*less*/ = 0) {
  detail::sort_is_declared<IsDeclared>();
}

}  // namespace par
