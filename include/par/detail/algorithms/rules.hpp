// The order of sorted numbers and the edges of bins, which every device shares.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>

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
    const auto in_order = [](bits raw) { return static_cast<bits>((raw & sign) != 0 ? ~raw : raw | sign); };
    const auto raw = same_bits<bits>(key);
    // The subtraction wraps the NaNs that have a sign around, from the start to the end.
    return static_cast<bits>(in_order(raw == sign ? 0 : raw) -
                             in_order(same_bits<bits>(-std::numeric_limits<Key>::infinity())));
  } else {
    return static_cast<bits>(static_cast<bits>(key) ^ (std::is_signed_v<Key> ? sign : 0));
  }
}

/// Equal bins from `low` to `high`, as NumPy makes them. The last one includes `high`.
struct even_bins {
  /// Throws unless there are bins, and they have a width.
  even_bins(index_t count, double low, double high);

  /// Where a bin starts. Both steps round, on every device.
  PAR_FN PAR_DETAIL_INLINE double edge(index_t bin) const {
#if PAR_DETAIL_DEVICE_PASS && !PAR_DETAIL_AMD
    return __dadd_rn(__dmul_rn(static_cast<double>(bin), width), low);
#else
    const volatile double distance = static_cast<double>(bin) * width;
    return distance + low;
#endif
  }

  /// -1 outside, and for a NaN.
  PAR_FN PAR_DETAIL_INLINE index_t bin_of(double value) const {
    const bool inside = value >= low && value <= high;
    if (!inside) return -1;
    const double place = (value - low) * bins_in_one;
    auto bin = static_cast<index_t>(place);
    const double fraction = place - static_cast<double>(bin);
    if (fraction > doubt && fraction < 1 - doubt) return bin;
    if (bin >= count) bin = count - 1;
    return value < edge(bin) ? bin - 1 : bin + 1 < count && value >= edge(bin + 1) ? bin + 1 : bin;
  }

  index_t count;
  double low, high, width, bins_in_one;
  /// The part of a bin, at each end, where rounding could decide.
  double doubt;
};

}  // namespace par::detail
