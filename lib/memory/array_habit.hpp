// What par::automatic() remembers about one array.
#pragma once

#include <cstdint>

namespace par::detail {

/// Where a loop under par::automatic() can run.
enum place : std::uint8_t { at_home, away };

/// Under bookkeeping(). Times are in seconds.
struct array_habit {
  /// What loops would have saved so far, had it moved.
  double credit = 0;
  /// What its last move cost, less what loops have saved since.
  double debt = 0;
  place moved_to = at_home, written = at_home;
  /// Moves in a row that were undone before they had paid.
  std::uint8_t false_starts = 0;
  /// It was passed as a vector, so it goes back at once.
  bool lasts_one_loop = false;
};

}  // namespace par::detail
