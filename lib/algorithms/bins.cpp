// Lays out the bins of a histogram.
#include "base/text.hpp"

#include <par/detail/algorithms/bins.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace par::detail {

even_bins::even_bins(index_t count, bin_bound lowest, bin_bound highest, bin_bound least, bin_bound most)
    : even_bins(count, 0, 1) {
  const auto exactly = [](bin_bound end) { return static_cast<long double>(end.upper) + end.lower; };
  const long double start = exactly(lowest), end = exactly(highest);
  const long double from = std::max(std::ceil(start), exactly(least)), to = std::min(std::floor(end), exactly(most));
  constexpr long double first_gap = 0x1p53L;
  const bool shifts = start < end && from <= to && std::max(-from, to) >= first_gap;
  const long double origin = shifts ? from : 0;
  *this = even_bins(count, static_cast<double>(start - origin), static_cast<double>(end - origin));
  if (!shifts) return;
  is_shifted = true;
  first = from < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(from)) : static_cast<std::uint64_t>(from);
  span = static_cast<std::uint64_t>(to - from);
}

even_bins::even_bins(index_t count, double low, double high)
    : count(count),
      low(low),
      high(high),
      width((high - low) / static_cast<double>(count)),
      bins_in_one(std::min(1 / width, std::numeric_limits<double>::max())),
      doubt(0x1p-49 * (std::abs(low) + std::abs(high)) * bins_in_one) {
  if (count < 1) throw error(text("par: a histogram needs 1 bin or more, not ", count));
  if (low < high && std::isfinite((high - low) * static_cast<double>(count))) return;
  throw error(text("par: a histogram cannot reach from ", low, " to ", high,
                   "; low must be below high, and their distance times the bins must be a finite double"));
}

float_bins::float_bins(const even_bins& exact)
    : low(float_from(exact.low)), high(-float_from(-exact.high)), reach(exact.count) {
  // The estimate rounds five times, each by at most 2^-24 of the count.
  const double error = exact.doubt + 0x1p-21 * static_cast<double>(exact.count);
  const auto scale = static_cast<float>(exact.bins_in_one);
  if (!std::isnormal(scale) || !std::isfinite(high - low) || error > 512) return;
  bins_in_one = scale;
  place_of_low = static_cast<float>((low - exact.low) * exact.bins_in_one);
  doubt = float_from(error);
  reach = static_cast<index_t>(error) + 2;
}

}  // namespace par::detail
