#include "base/text.hpp"

#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace par::detail {

void refuse_key(index_t position, index_t key, index_t count) {
  throw error(text("par: key ", position, " of group_by is ", key, ", and there are ", count,
                   " groups, from 0; give a larger count, or leave it out to group by any keys"));
}

void refuse_scan_space(const index_space& space, const index_space& shape) {
  throw error(text("par: a scan's space, of shape ", shape_text(space), ", reaches outside its array, of shape ",
                   shape_text(shape), "; write par::along(axis, u.shape())"));
}

void refuse_shapes(const char* operation, const index_space& one, const index_space& other) {
  throw error(text("par: ", operation, " needs arrays of one shape, but has ", shape_text(one), " and ",
                   shape_text(other), "; slice() the longer one"));
}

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

}  // namespace par::detail
