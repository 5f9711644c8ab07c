// The order of sorted numbers and the edges of bins, which every device shares.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/element.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace par::detail {

struct ascending {
  template <class T>
  PAR_FN bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

/// Numbers in their usual order are sorted by their digits, with no comparisons.
template <class Key, class Less>
concept radix_sortable = number<Key> && std::is_same_v<Less, ascending>;

}  // namespace par::detail
