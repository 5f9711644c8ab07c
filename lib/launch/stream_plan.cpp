#include "launch/stream_plan.hpp"

#include "base/rounding.hpp"
#include "memory/allocation.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace par::detail {
namespace {

// A piece hides the driver calls that it takes, and the first and the last, which overlap with nothing, stay short.
constexpr std::size_t least_piece_bytes = std::size_t{2} << 20, usual_piece_bytes = std::size_t{16} << 20;
constexpr std::size_t wanted_pieces = 16;
/// Where rows or halos make it larger than this, the arrays move whole.
constexpr std::size_t most_piece_bytes = std::size_t{256} << 20;

std::size_t bytes_of_arrays(binding& closure) {
  std::set<const allocation*> seen;
  std::size_t bytes = 0;
  for (const use& each : closure.uses()) bytes += seen.insert(each.array).second ? each.array->bytes() : 0;
  return bytes;
}

/// Nothing unless every handle of that array keeps to the same rows.
std::optional<streamed_array> as_streamed(const use& first, binding& closure) {
  streamed_array all{first.array, static_cast<std::size_t>(first.first_row()), rows_of(first), 0, false, true};
  for (const use& each : closure.uses()) {
    if (each.array != first.array) continue;
    if (each.promised.keeps_to_rows == 0 || each.first_row() != first.first_row() || rows_of(each) != all.rows)
      return {};
    all.halo = std::max(all.halo, std::min(static_cast<index_t>(each.promised.halo), each.rows));
    all.writes |= each.writes;
    all.overwrites &= each.promised.overwrites != 0;
  }
  return all;
}

std::size_t piece_bytes(const stream_plan& plan) {
  std::size_t bytes = 0;
  for (const streamed_array& each : plan.arrays) bytes += plan.window_of(each);
  return bytes;
}

/// False if no piece is small enough.
bool size_pieces(stream_plan& plan, std::size_t memory_limit) {
  const index_t size = plan.cuts.space->size(), row = plan.cuts.positions_in_row();
  index_t unit = plan.cuts.unit, least = 1;
  for (const streamed_array& each : plan.arrays) {
    // A row that is written belongs to one piece.
    if (each.writes) unit = unit / std::gcd(unit, row) > size / row ? size : std::lcm(unit, row);
    // So a halo at most doubles what moves, and reaches no further than the next piece.
    least = std::max(least, std::min(2 * each.halo, size / row) * row);
  }
  const auto bytes_with = [&](index_t units) {
    plan.positions = std::min(units * unit, size);
    return piece_bytes(plan);
  };
  const index_t all = parts_in(size, unit), fewest = parts_in(least, unit);
  // Half is left for the loop's other arrays, and for rounding.
  const std::size_t room = memory_limit / (2 * pieces_in_flight);
  const std::size_t wanted =
      std::min(std::clamp(bytes_with(all) / wanted_pieces, least_piece_bytes, usual_piece_bytes), room);
  index_t units = std::min(power_of_two_over(fewest), all);
  while (units < all && bytes_with(2 * units) <= wanted) units *= 2;
  return bytes_with(units) <= std::min(most_piece_bytes, room + room / 2);
}

}  // namespace

byte_span streamed_array::bytes_of(row_span own, index_t more) const {
  const auto first = static_cast<std::size_t>(std::max<index_t>(own.lowest - more, 0));
  const std::size_t last = std::min(static_cast<std::size_t>(own.highest + more), rows.count - 1);
  return {start + first * rows.pitch, start + last * rows.pitch + rows.row_bytes};
}

std::size_t stream_plan::window_of(const streamed_array& moved) const {
  const index_t row = cuts.positions_in_row();
  const range& first_axis = cuts.space->axes[0];
  // A piece may begin and end inside a row.
  const index_t indices = std::min(parts_in(positions, row) + (positions % row != 0 ? 1 : 0), first_axis.size());
  return moved.bytes_of({0, std::abs(first_axis[indices - 1] - first_axis[0])}, 2 * moved.halo).size();
}

std::optional<stream_plan> plan_streaming(const work& job, binding& closure, backend& to) {
  if (!closure.has_promises()) return {};
  const std::size_t limit = ledger::of(to).limit();
  const bool all_fit = bytes_of_arrays(closure) <= limit;
  stream_plan plan{job.divide(to), {}, 0};
  for (const use& each : closure.uses()) {
    if (each.promised.keeps_to_rows == 0 || (all_fit && each.promised.streams == 0)) continue;
    if (std::ranges::count(plan.arrays, each.array, &streamed_array::array) > 0) continue;
    const std::scoped_lock lock(each.array->mutex);
    const auto moved = as_streamed(each, closure);
    if (moved && each.array->can_stream_to(to)) plan.arrays.push_back(*moved);
  }
  if (plan.arrays.empty() || !size_pieces(plan, limit)) return {};
  return plan;
}

}  // namespace par::detail
