// The order of sorted numbers and the edges of bins, which every device shares.
#pragma once

#include <par/config.hpp>
#include <par/detail/results/arithmetic.hpp>

#include <limits>
#include <type_traits>

namespace par::detail {

/// Stands for the values of a sort that has only keys.
struct no_values {};

struct ascending {
  template <class T>
  PAR_FN bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

/// Numbers in their usual order are sorted by their digits, with no comparisons.
template <class Key, class Less>
concept radix_sortable = number<Key> && std::is_same_v<Less, ascending>;

/// An unsigned integer that sorts as the key does: the two zeros tie, and every NaN comes after infinity.
template <number Key>
PAR_FN bits_type<Key> sort_rank(Key key) {
  using bits = bits_type<Key>;
  constexpr auto sign = static_cast<bits>(bits{1} << (8 * sizeof(Key) - 1));
  if constexpr (real<Key>) {
    const auto in_order = [](bits raw) { return (raw & sign) != 0 ? ~raw : raw | sign; };
    const auto raw = same_bits<bits>(key);
    // The subtraction wraps the NaNs that have a sign around, from the start to the end.
    return in_order(raw == sign ? 0 : raw) - in_order(same_bits<bits>(-std::numeric_limits<Key>::infinity()));
  } else {
    return static_cast<bits>(static_cast<bits>(key) ^ (std::is_signed_v<Key> ? sign : 0));
  }
}

/// Equal bins from `low` to `high`. The last one includes `high`.
struct even_bins {
  index_t count;
  double low, high;

  /// -1 outside, and for a NaN. Dividing last keeps a whole number on an edge in its own bin.
  PAR_FN PAR_DETAIL_INLINE index_t bin_of(double value) const {
    const bool inside = value >= low && value <= high;
    if (!inside) return -1;
    const auto bin = static_cast<index_t>((value - low) * static_cast<double>(count) / (high - low));
    return bin < count ? bin : count - 1;
  }
};

/// Throws unless there are bins, and they have a width.
void check_bins(const even_bins& bins);

}  // namespace par::detail
