// Holds a loop's promises against its space, before anything moves.
#pragma once

#include "launch/binding.hpp"
#include "launch/work.hpp"

namespace par::detail {

/// The lowest and the highest first index among some positions.
struct row_span {
  index_t lowest, highest;
};
row_span rows_at(const division& cuts, index_t begin, index_t end);

/// Throws for those that the space rules out, and drops those that nothing could make use of.
void settle_promises(const division& cuts, binding& closure);

}  // namespace par::detail
