// The simulator with its checks on. Each size is the number of array accesses in one run.
#include <algorithm>
#include <numeric>
#include <par/par.hpp>

#include "../../examples/block_reduction.hpp"
#include "../../examples/matrix_product.hpp"
#include "harness/contest.hpp"

namespace {

/// `work` has to fill `out` with `wanted`.
template <int Rank>
void time_simulated(const char* name, par::index_t accesses, const par::array<float, Rank>& out, float wanted,
                    const bench::action& work) {
  if (!bench::is_wanted(name)) return;
  bench::contest contest(name, accesses, 0, par::synchronize);
  contest.enter("par", work, [&](const bench::action& run) {
    out.fill(-1);
    run();
    return std::ranges::count(out, wanted) == out.size();
  });
  contest.run();
}

void time_adds(int n) {
  const auto a = par::full<float>(n, 1), b = par::full<float>(n, 2), c = par::array<float>(n);
  time_simulated("simulated add loop", 3 * n, c, 3, [&] { par::for_each(n, [=](int i) { c[i] = a[i] + b[i]; }); });
  const auto add = par::kernel([=](par::thread t) {
    const auto i = t.global_idx().x;
    if (i < n) c[i] = a[i] + b[i];
  });
  time_simulated("simulated add kernel", 3 * n, c, 3, [&] { add.for_all(n)(); });
}

void time_product(int n) {
  const auto ones = par::full<float>(par::ndrange(n, n), 1), c = par::array<float, 2>(n, n);
  time_simulated("simulated tiled product", c.size() * (2 * n / 16 + 1), c, static_cast<float>(n),
                 [&] { multiply<16>(ones, ones, c); });
}

void time_sum(int blocks) {
  const auto ones = par::full<float>(blocks * reduction_threads, 1), partial = par::array<float>(blocks);
  time_simulated("simulated block sum", 4 * ones.size(), partial, reduction_threads,
                 [&] { sum_by_halving(ones, partial); });
}

}  // namespace

void bench::suite() {
  const auto on_simulator = par::use(par::simulator());
  for (const int n : {1 << 12, 1 << 21}) time_adds(n);
  for (const int n : {32, 256}) time_product(n);
  time_sum(256);
}
