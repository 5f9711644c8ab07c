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

even_bins::even_bins(index_t count, long double lowest, long double highest, long double least, long double most)
    : even_bins(count, 0, 1) {
  const long double from = std::max(std::ceil(lowest), least), to = std::min(std::floor(highest), most);
  constexpr long double first_gap = 0x1p53L;
  const bool shifts = lowest < highest && from <= to && std::max(-from, to) >= first_gap;
  *this = shifts ? even_bins(count, lowest - from, highest - from) : even_bins(count, lowest, highest);
  if (!shifts) return;
  is_shifted = true;
  first = from < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(from)) : static_cast<std::uint64_t>(from);
  span = static_cast<std::uint64_t>(to - from);
}

even_bins::even_bins(index_t count, long double lowest, long double highest)
    : count(count),
      low(static_cast<double>(lowest)),
      high(static_cast<double>(highest)),
      width((high - low) / static_cast<double>(count)),
      bins_in_one(std::min(1 / width, std::numeric_limits<double>::max())),
      doubt(0x1p-49 * (std::abs(low) + std::abs(high)) * bins_in_one) {
  if (count < 1) throw error(text("par: a histogram needs 1 bin or more, not ", count));
  if (low < high && std::isfinite((high - low) * static_cast<double>(count))) return;
  throw error(text("par: a histogram cannot reach from ", low, " to ", high,
                   "; low must be below high, and their distance times the bins must be a finite double"));
}

}  // namespace par::detail
