// Every kind of space with every kind of argument: plain, recorded and streamed, against serial loops.
#include "project/combinations/arguments.hpp"
#include "project/combinations/spaces.hpp"

namespace combinations {

enum class way : std::uint8_t { plain, recorded, streamed };

/// The memory limit of a streamed loop. Its input is larger, and so takes several pieces. On a GPU, each piece of a sum
/// is a whole chunk of its tree, so the limit and the grid have to be large.
std::size_t streaming_limit() { return par::current_device().is_gpu() ? 128 << 20 : 1 << 20; }

grid random_grid(std::mt19937& random, way how) {
  const auto around = [&](int size) { return size / 2 + static_cast<int>(random() % size); };
  if (on_simulator()) return {around(24), around(20)};
  const int more = par::current_device().is_gpu() ? 1000 : 0;
  if (how == way::streamed) return {more + around(100), more + around(100)};
  // Few long rows make a team or a line span threads or blocks, and many short ones share them.
  const int size = par::current_device().is_gpu() ? 600'000 : 30'000, rows = around(one_of(random, {2, 60, 3000}));
  return {rows, around(size / rows) / 4 * 4 + one_of(random, {0, 4, 5})};
}

template <class Space, class Set>
void compare(way how, unsigned seed) {
  std::mt19937 random(seed);
  Space space(random_grid(random, how), random);
  CAPTURE(static_cast<int>(how), seed, space.rows, space.width);

  const int firsts = space.first_of(space.size() - 1) + 1;
  const int columns = how == way::streamed ? static_cast<int>(streaming_limit() / sizeof(int)) / firsts + 4 : 4;
  std::vector<int> inputs(std::size_t{1} * firsts * columns);
  std::ranges::generate(inputs, [&] { return static_cast<int>(random() % 100); });
  const input table = par::array<int>(inputs).reshape(firsts, columns);
  std::vector<int> values(space.size());
  for (int k = 0; k < space.size(); ++k) values[k] = value_at(table, space.first_of(k), k);

  // An input that is on the device already is used whole, so one closure serves every way.
  if (how != way::streamed) table.prefetch();
  const auto run = [&](const Set& set) {
    set.pass_to([&](const auto&... arguments) { space.run(set, par::streamed(table), arguments...); });
  };
  const auto check = [&](const Set& set, int times) {
    set.check(values, times);
    if (times > 0) space.check(values);
  };

  if (how == way::recorded) {
    const Set set(values, random);
    const std::string refusal = failure_of([&] { par::record([&] { run(set); }).replay(most_runs); });
    // A sum waits for its result, which a recording cannot do.
    CHECK(refusal.empty() == (Set::can_be_recorded && !std::is_same_v<Space, summed>));
    check(set, refusal.empty() ? most_runs : 0);
  } else if (how == way::streamed) {
    const Set set(values, random);
    const memory_limit limit(streaming_limit());
    run(set);
    // An input that was not streamed has been put where the device reads it, and need not move again.
    const bool has_streamed = transfers_of([&] { table.prefetch(); }).bytes_to_device > 0;
    CHECK(has_streamed == (Space::streams && par::current_device() != par::cpu()));
    check(set, 1);
  } else {
    // A GPU's tuner tries another plan at each launch.
    for (int launch = 0; launch < (par::current_device().is_gpu() ? 8 : 1); ++launch) {
      const Set set(values, random);
      run(set);
      check(set, 1);
    }
  }
}

TEMPLATE_TEST_CASE("every argument gives a serial loop's result", "", counted, stepped, viewed, boxed, summed,
                   summed_into, lines<0>, lines<1>, in_teams, segmented, segment_sums, in_blocks, in_region, as_jobs,
                   as_team_jobs) {
  auto seed = static_cast<unsigned>(Catch::getResultCapture().getCurrentTestName().size());
  for (const way how : {way::plain, way::plain, way::recorded, way::streamed}) {
    if constexpr (!std::is_same_v<TestType, in_blocks>) compare<TestType, small_set>(how, seed += 100);
    compare<TestType, large_set>(how, seed += 100);
    compare<TestType, growing_set>(how, seed + 1);
  }
}

}  // namespace combinations
