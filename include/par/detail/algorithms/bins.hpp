// The bins of a histogram, and the loops that fill them.
#pragma once

#include <par/accumulate.hpp>
#include <par/array_operations.hpp>
#include <par/config.hpp>
#include <par/detail/base/arithmetic.hpp>
#include <par/for_each.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <source_location>
#include <type_traits>

namespace par::detail {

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

struct count_in_bin {
  template <class T>
  PAR_FN PAR_DETAIL_PASSES_ON void operator()(index_t i, view<const T> values, const even_bins& bins,
                                              accumulator<index_t> counts) const {
    const index_t bin = bins.bin_of_element(values[i]);
    if (bin >= 0) ++counts[bin];
  }
};

/// The lowest float that is not below `value`.
PAR_FN inline float float_from(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest < value ? std::nextafter(nearest, INFINITY) : nearest;
}

/// The same bins for values that a float holds, with no arithmetic in doubles, which is slow on most GPUs. An estimate
/// in floats decides unless it lies near an edge, and then a table of the edges does.
struct float_bins {
  explicit float_bins(const even_bins& exact);

  /// `starts` has the lowest float of each bin. -1 outside, and for a NaN.
  PAR_FN PAR_DETAIL_INLINE index_t bin_of(float value, const view<const float>& starts) const {
    const bool inside = value >= low && value <= high;
    if (!inside) return -1;
    const float place = bins_in_one > 0 ? (value - low) * bins_in_one + place_of_low : 0;
    const auto bin = static_cast<int>(place);
    const float fraction = place - static_cast<float>(bin);
    if (fraction > doubt && fraction < 1 - doubt) return bin;
    const index_t first = bin > reach ? bin - reach : 0,
                  last = bin + reach < starts.size() ? bin + reach + 1 : starts.size();
    return first_not(first + 1, last, [&](index_t each) { return starts[each] <= value; }) - 1;
  }

  /// The lowest and the highest float in the bins.
  float low, high;
  /// With 0 there is no estimate.
  float bins_in_one = 0, place_of_low = 0;
  /// How far the estimate may be out, and the same in whole bins.
  float doubt = 1;
  index_t reach;
};

struct find_bin_start {
  PAR_FN void operator()(index_t bin, view<float> starts, const even_bins& bins) const {
    starts[bin] = float_from(bins.edge(bin));
  }
};

struct count_in_float_bin {
  template <class T>
  PAR_FN PAR_DETAIL_PASSES_ON void operator()(index_t i, view<const T> values, const float_bins& bins,
                                              view<const float> starts, accumulator<index_t> counts) const {
    const index_t bin = bins.bin_of(static_cast<float>(values[i]), starts);
    if (bin >= 0) ++counts[bin];
  }
};

inline namespace PAR_DETAIL_COMPILER {

template <class T>
array<index_t> count_in_bins(const view<const T>& values, const even_bins& bins, const std::source_location& where) {
  const array<index_t> counts(bins.count);
  if constexpr (std::numeric_limits<T>::digits <= std::numeric_limits<float>::digits) {
    const view<float> starts = par::empty<float>(bins.count);
    par::for_each(bins.count, find_bin_start{}, starts, bins, where);
    par::for_each(values.size(), count_in_float_bin{}, values, float_bins(bins), starts.read_only(),
                  par::accumulate(counts), where);
  } else {
    par::for_each(values.size(), count_in_bin{}, values, bins, par::accumulate(counts), where);
  }
  return counts;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail

template <>
inline constexpr bool par::pointer_free<par::detail::even_bins> = true;
template <>
inline constexpr bool par::pointer_free<par::detail::float_bins> = true;
