// Kernels with blocks on the CPU, beside the loop that does the same.
#include <par/par.hpp>

#include "harness/contest.hpp"

namespace bench {

void add_in_blocks(int n) {
  const std::string work = "CPU add in blocks";
  if (!is_wanted(work)) return;
  const auto a = par::arange<float>(n), b = par::full<float>(n, 0.5F), c = par::array<float>(n);
  const checker check = [=](const action& run) {
    c.fill(-1);
    run();
    return par::all_of(n, [=](int i) { return c[i] == a[i] + b[i]; });
  };
  const par::kernel guarded([=](par::thread t) {
    const auto i = t.global_idx().x;
    if (i < n) c[i] = a[i] + b[i];
  });
  const par::kernel striding([=](par::thread t) {
    for (const auto i : t.grid_stride(n)) c[i] = a[i] + b[i];
  });

  contest peers(work, n, 3.0 * sizeof(float) * n);
  peers.enter("for_each", [=] { par::for_each(n, [=](int i) { c[i] = a[i] + b[i]; }); }, check);
  peers.enter("guarded", [=] { guarded.for_all(n)(); }, check);
  peers.enter("grid_stride", [=] { striding.for_all(n)(); }, check);
  peers.enter("grid_stride, 64 blocks", [=] { striding[{64, 256}](); }, check);
  peers.run();
}

void suite() {
  const auto guard = par::use(par::cpu());
  for (const int count : {1 << 20, 1 << 24}) add_in_blocks(count);
}

}  // namespace bench
