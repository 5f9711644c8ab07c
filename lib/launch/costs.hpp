// Where a loop should run, given what each place would cost. Plain arithmetic: tests run it with no clock.
//
// A move costs once, and a slow place costs at every launch. So an array earns credit for each loop that would have
// gained from its move, and moves when that covers the cost: at worst it has then lost the cost twice. One that keeps
// coming back has to earn more each time. Starting the GPU is weighed in the same way.
#pragma once

#include "memory/array_habit.hpp"

#include <array>
#include <vector>

namespace par::detail {

/// In seconds, for each place.
struct prospects {
  struct move {
    array_habit* habit;
    double seconds;
  };

  /// With the copies that every launch there would need.
  std::array<double, 2> launch{};
  /// The arrays that are not there yet.
  std::array<std::vector<move>, 2> moves;
  /// Every array of the loop.
  std::vector<array_habit*> habits;
  /// 0 once the GPU has been started.
  double start = 0;
};

struct verdict {
  enum class reason : std::uint8_t { faster, data_is_there, gpu_not_started };
  place where;
  reason why;
};

/// Updates the arrays' habits and the start's credit, as if the loop had then run there.
verdict weigh(const prospects& ahead, double& start_credit);

}  // namespace par::detail
