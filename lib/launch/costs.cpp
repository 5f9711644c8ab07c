#include "launch/costs.hpp"

#include <algorithm>

namespace par::detail {
namespace {

constexpr int most_false_starts = 12;

place other_than(place one) { return one == at_home ? away : at_home; }

double seconds_of(const std::vector<prospects::move>& moves) {
  double total = 0;
  for (const prospects::move& each : moves) total += each.seconds;
  return total;
}

/// Each gets a part that fits its size.
void share_credit(const std::vector<prospects::move>& moves, double seconds) {
  const double total = seconds_of(moves);
  for (const auto& [habit, cost] : moves) habit->credit = std::max(habit->credit + seconds * cost / total, 0.0);
}

void note_false_starts(const prospects& ahead, place to) {
  for (const auto& [habit, cost] : ahead.moves[to]) {
    if (habit->moved_to != to || habit->debt <= 0) continue;
    habit->debt = 0;
    if (habit->false_starts < most_false_starts) ++habit->false_starts;
  }
}

/// What the moves cost beyond their credit.
double unearned(const std::vector<prospects::move>& moves) {
  double left = 0;
  for (const auto& [habit, cost] : moves) left += cost * (1 << 2 * habit->false_starts) - habit->credit;
  return std::clamp(left, 0.0, seconds_of(moves));
}

void note_run(const prospects& ahead, place where, double gain) {
  for (const auto& [habit, cost] : ahead.moves[where]) {
    habit->credit = 0;
    habit->debt = cost;
    habit->moved_to = where;
  }
  double owed = 0;
  for (const array_habit* const habit : ahead.habits) owed += habit->moved_to == where ? habit->debt : 0;
  if (gain <= 0 || owed <= 0) return;
  for (array_habit* const habit : ahead.habits) {
    if (habit->moved_to != where || habit->debt <= 0) continue;
    habit->debt = std::max(habit->debt * (1 - gain / owed), 0.0);
    if (habit->debt == 0) habit->false_starts = 0;
  }
}

}  // namespace

verdict weigh(const prospects& ahead, double& start_credit) {
  using enum verdict::reason;
  const place quicker = ahead.launch[away] < ahead.launch[at_home] ? away : at_home, slower = other_than(quicker);
  const double gain = ahead.launch[slower] - ahead.launch[quicker];
  note_false_starts(ahead, quicker);
  const double saving = gain + seconds_of(ahead.moves[slower]) - unearned(ahead.moves[quicker]);
  verdict found = saving >= 0 ? verdict{quicker, faster} : verdict{slower, data_is_there};
  if (found.where == away && ahead.start > 0) {
    start_credit += std::abs(saving);
    if (start_credit < ahead.start) found = {at_home, gpu_not_started};
  }
  if (found.where == quicker) {
    share_credit(ahead.moves[slower], -gain);
  } else {
    share_credit(ahead.moves[quicker], gain);
  }
  note_run(ahead, found.where, found.where == quicker ? gain : 0);
  return found;
}

}  // namespace par::detail
