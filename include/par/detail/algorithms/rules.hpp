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

/// An end of a histogram: any double, or any 64-bit integer, as the sum of two doubles. nvcc would warn of a long
/// double in a caller's lambda.
struct bin_bound {
  bin_bound(double value) : upper(value) {}
  template <std::integral T>
  bin_bound(T value) : upper(static_cast<double>(value - value % 2048)), lower(static_cast<double>(value % 2048)) {}

  double upper, lower = 0;
};

/// Equal bins from `low` to `high`, as NumPy makes them. The last one includes `high`.
struct even_bins {
  /// Throws unless there are bins, and they have a width.
  even_bins(index_t count, double low, double high);
  /// For 64-bit integers from `least` to `most`. If doubles cannot tell those in the bins apart, it counts from the
  /// first of them.
  even_bins(index_t count, bin_bound lowest, bin_bound highest, bin_bound least, bin_bound most);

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

  template <number T>
  PAR_FN PAR_DETAIL_INLINE index_t bin_of_element(T value) const {
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::uint64_t)) {
      if (is_shifted) {
        const std::uint64_t distance = static_cast<std::uint64_t>(value) - first;
        if (distance > span) return -1;
        // Rounding down keeps it on its side of every edge.
        std::uint64_t lost = distance >> std::numeric_limits<double>::digits;
        for (int shift = 1; shift < 16; shift *= 2) lost |= lost >> shift;
        return bin_of(static_cast<double>(distance & ~lost));
      }
    }
    return bin_of(static_cast<double>(value));
  }

  index_t count;
  double low, high, width, bins_in_one;
  /// The part of a bin, at each end, where rounding could decide.
  double doubt;
  /// Once it is shifted, the bins hold the integers from `first` to `first + span`, and `first` counts as 0.
  bool is_shifted = false;
  std::uint64_t first = 0, span = 0;
};

template <number T>
even_bins bins_for(index_t count, bin_bound low, bin_bound high) {
  using limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::uint64_t)) {
    return {count, low, high, limits::lowest(), (limits::max)()};
  } else {
    return {count, low.upper + low.lower, high.upper + high.lower};
  }
}

}  // namespace par::detail

template <>
inline constexpr bool par::pointer_free<par::detail::even_bins> = true;
