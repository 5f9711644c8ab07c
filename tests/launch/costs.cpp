// What par::automatic() makes of given costs, in seconds.
#include "launch/costs.hpp"

#include "support/support.hpp"

namespace costs {

using namespace par::detail;

/// A program with one array.
struct program {
  double move = 10, start = 0;
  place array = at_home;
  array_habit habit{};
  double start_credit = 0, seconds = 0;
  int moves = 0;

  place loop(double on_cpu, double on_gpu) {
    prospects ahead{{on_cpu, on_gpu}, {}, {&habit}, start};
    ahead.moves[array == at_home ? away : at_home].push_back({&habit, move});
    const place where = weigh(ahead, start_credit).where;
    if (where == away) seconds += std::exchange(start, 0);
    bring(where);
    seconds += ahead.launch[where];
    return where;
  }

  void bring(place to) {
    if (std::exchange(array, to) == to) return;
    seconds += move;
    ++moves;
  }
};

TEST_CASE("a loop that pays for its move goes at once, and one that does not stays") {
  CHECK(program().loop(12, 1) == away);
  CHECK(program().loop(10, 1) == at_home);
  CHECK(program{.array = away}.loop(1, 2) == away);
}

TEST_CASE("a long run of cheap loops migrates once, and loses at most the move's cost again") {
  program run;
  for (int loop = 0; loop < 1000; ++loop) run.loop(1, 0.1);
  CHECK(run.moves == 1);
  CHECK(run.seconds <= 1000 * 0.1 + 2 * run.move);
}

TEST_CASE("an array that the host keeps fetching gives up leaving") {
  program run;
  for (int loop = 0; loop < 10000; ++loop) {
    run.loop(1, 0.1);
    run.bring(at_home);
  }
  CHECK(run.seconds < 1.02 * 10000);
}

TEST_CASE("loops that prefer different places do not bounce their array") {
  program run;
  for (int loop = 0; loop < 1000; ++loop) {
    run.loop(1, 0.1);
    run.loop(0.1, 0.5);
  }
  CHECK(run.moves == 1);
  CHECK(run.array == away);
}

TEST_CASE("the GPU starts only once the program has lost as much as that takes") {
  program run{.move = 1, .start = 300};
  while (run.loop(10, 1) == at_home) REQUIRE(run.seconds < 400);
  CHECK(run.seconds > 600);
  CHECK(program{.start = 300}.loop(1000, 1) == away);
}

TEST_CASE("work that is faster at home never starts the GPU") {
  program run{.start = 300};
  for (int loop = 0; loop < 10000; ++loop) run.loop(1, 1.1);
  CHECK(run.moves == 0);
  CHECK(run.start_credit == 0);
}

}  // namespace costs
