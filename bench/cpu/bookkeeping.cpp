// par's own records, at two sizes. Ten times the arrays, borrows or streams should take about ten times as long.
#include <algorithm>
#include <par/par.hpp>
#include <vector>

#include "harness/contest.hpp"

namespace {

/// `work` returns whether its results were right.
void time_scaling(const char* name, bool (*work)(int)) {
  if (!bench::is_wanted(name)) return;
  for (const int count : {200, 2000, 20000}) {
    bench::contest contest(name, count, 0, par::synchronize);
    contest.enter("par", [=] { work(count); }, [=](const bench::action& /*run*/) { return work(count); });
    contest.run();
  }
}

bool borrow_rows(int count) {
  std::vector<std::vector<int>> rows(count, std::vector(4, 1));
  std::vector<par::view<int>> views;
  views.reserve(count);
  for (auto& row : rows) views.push_back(par::borrow(row));
  return views.back()[3] == 1;
}

bool evict_beside_fixed_arrays(int count) {
  par::simulator().set_memory_limit(std::size_t{64} * (count + 10));
  std::vector<par::array<int>> all;
  for (int k = 0; k < 2 * count; ++k)
    all.emplace_back(16, k < count ? par::memory::device : par::memory::automatic).fill(k);
  par::simulator().set_memory_limit(SIZE_MAX);
  return all[count].get(0) == count;
}

bool replay_once(int count) {
  std::vector<par::array<int>> all;
  par::record([&] {
    for (int k = 0; k < count; ++k) all.emplace_back(4).fill(k);
  }).replay();
  return all.back().get(0) == count - 1;
}

bool read_after_streams(int count) {
  const auto has_result = [](const par::stream& each) {
    const par::array<int> part(4);
    {
      const auto there = par::use(each);
      part.fill(1);
    }
    return par::sum<int>(part) == 4;
  };
  return std::ranges::all_of(std::vector<par::stream>(count), has_result);
}

}  // namespace

void bench::suite() {
  const auto on_simulator = par::use(par::simulator());
  time_scaling("many borrows", borrow_rows);
  time_scaling("many evictions", evict_beside_fixed_arrays);
  time_scaling("many arrays in a replay", replay_once);
  time_scaling("many streams", read_after_streams);
}
