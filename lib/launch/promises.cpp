#include "launch/promises.hpp"

#include "base/text.hpp"
#include "memory/allocation.hpp"

#include <par/error.hpp>
#include <par/streamed.hpp>

#include <algorithm>

namespace par::detail {
namespace {

void check_rows(const use& streamed, const division& cuts, const std::source_location& where) {
  const auto [lowest, highest] = rows_at(cuts, 0, cuts.space->size());
  const index_t count = cuts.space->axes[0].size();
  const auto refuse_rows = [&](const char* reason) {
    throw error(text("par: the loop at ", place_text(where), " has ", count, " first indices, from ", lowest, " to ",
                     highest, ", but its streamed argument, ", streamed.array->describe(), ", has ", streamed.rows,
                     " rows. ", reason));
  };
  if (lowest < 0 || highest >= streamed.rows) {
    refuse_rows("Each index needs a row of its own: shorten the space, or pass the argument without par::streamed");
  }
  if (streamed.promised.overwrites != 0 && count < streamed.rows) {
    refuse_rows("So it cannot write them all: slice the argument, or pass it without par::overwrite");
  }
}

}  // namespace

promises streaming_with(index_t halo) {
  if (halo < 0) throw error(text("par: a halo cannot be ", halo, " rows; it counts those on each side, from 0"));
  // More than any array has, and sums of it stay in range.
  constexpr std::uint64_t widest = (std::uint64_t{1} << 60) - 1;
  promises made = streaming;
  made.halo = std::min(static_cast<std::uint64_t>(halo), widest) & widest;
  return made;
}

row_span rows_at(const division& cuts, index_t begin, index_t end) {
  const index_t row = cuts.positions_in_row();
  const index_t first = cuts.space->axes[0][begin / row], last = cuts.space->axes[0][(end - 1) / row];
  return {std::min(first, last), std::max(first, last)};
}

void settle_promises(const division& cuts, binding& closure) {
  for (use& each : closure.uses()) {
    promises& made = each.promised;
    if (!each.writes) made.overwrites = 0;
    // Unless it has a row for each segment, an array is likely to hold the items, which no first index counts.
    if (cuts.has_segments && each.rows != cuts.space->size()) made.keeps_to_rows = made.streams = 0;
    if (made.streams != 0 && cuts.space != nullptr) check_rows(each, cuts, closure.what().where);
    if (cuts.space == nullptr || rows_of(each).count == 0) made.keeps_to_rows = made.streams = 0;
    // The other rows hold nothing to read.
    if (made.overwrites != 0) made.halo = 0;
    if (each.has_gaps) made.overwrites = 0;
  }
}

}  // namespace par::detail
