#include "core/text.hpp"

#include <par/detail/algorithms/native.hpp>
#include <par/detail/algorithms/rules.hpp>
#include <par/error.hpp>

#include <cmath>

namespace par::detail {

void refuse_shapes(const char* operation, const index_space& one, const index_space& other) {
  throw error(text("par: ", operation, " needs arrays of one shape, but has ", shape_text(one), " and ",
                   shape_text(other), "; slice() the longer one"));
}

void check_bins(const even_bins& bins) {
  if (bins.count < 1) throw error(text("par: a histogram needs 1 bin or more, not ", bins.count));
  if (bins.low < bins.high && std::isfinite((bins.high - bins.low) * static_cast<double>(bins.count))) return;
  throw error(text("par: a histogram cannot reach from ", bins.low, " to ", bins.high,
                   "; low must be below high, and their distance times the bins must be a finite double"));
}

}  // namespace par::detail
