// The example's conjugate gradients, beside the same steps as a recording, and with each total brought to the host.
#include <algorithm>
#include <cmath>

#include "../../examples/conjugate_gradients.hpp"
#include "harness/contest.hpp"

values solve_by_replay(const par_matrix& a, const values& b) {
  const auto n = b.size();
  const par::array<double> x(n), r(b), p(b), q(n);
  const double first = par::sum<double>(n, [=] __device__(int i) { return r[i] * r[i]; });
  const par::array<double> residual{first}, next{first}, curvature(1);
  const par::array<int> done(1);
  const auto multiply = [=] __device__(int i) {
    if (i == 0) residual[0] = next[0];
    return (q[i] = a.row_times(i, p)) * p[i];
  };
  const auto descend = [=] __device__(int i) {
    const double alpha = residual[0] / curvature[0];
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    return r[i] * r[i];
  };
  const auto turn = [=] __device__(int i) {
    p[i] = r[i] + next[0] / residual[0] * p[i];
    if (i == 0) done[0] = next[0] <= tolerance * first ? 1 : 0;
  };
  const par::graph step = par::record([&] {
    par::sum_into(curvature, n, multiply);
    par::sum_into(next, n, descend);
    par::for_each(n, turn);
  });
  step.replay_until(done, most_steps);
  return x.to_vector();
}

values solve_waiting(const par_matrix& a, const values& b) {
  const auto n = b.size();
  const par::array<double> x(n), r(b), p(b), q(n);
  double residual = par::sum<double>(n, [=] __device__(int i) { return r[i] * r[i]; });
  const double enough = tolerance * residual;
  for (int step = 0; step < most_steps && residual > enough; ++step) {
    const double alpha =
        residual / par::sum<double>(n, [=] __device__(int i) { return (q[i] = a.row_times(i, p)) * p[i]; });
    const double next = par::sum<double>(n, [=] __device__(int i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      return r[i] * r[i];
    });
    const double beta = next / residual;
    par::for_each(n, [=] __device__(int i) { p[i] = r[i] + beta * p[i]; });
    residual = next;
  }
  return x.to_vector();
}

void bench::suite() {
  const std::string work = "conjugate gradients";
  if (!is_wanted(work)) return;
  constexpr int side = 256, unknowns = side * side;
  const host_matrix a = heat_matrix(side);
  const par_matrix same{par::array(a.row_start), par::array(a.column), par::array(a.value)};
  values b(unknowns), x;
  std::ranges::generate(b, [random = par::rng(1)]() mutable { return random.uniform(); });
  const checker solves = [&](const action& run) {
    x.assign(unknowns, 0);
    run();
    bool all = true;
    for (int i = 0; i < unknowns; ++i) all &= std::abs(a.row_times(i, x) - b[i]) < 1e-6;
    return all;
  };
  contest peers(work, unknowns, 0);
  peers.enter("par, region", [&] { x = solve_with_par(same, b); }, solves);
  peers.enter("par, replay_until", [&] { x = solve_by_replay(same, b); }, solves);
  peers.enter("par, sum", [&] { x = solve_waiting(same, b); }, solves);
  peers.enter("std::thread", [&] { x = solve_with_threads(a, b); }, solves);
  peers.run();
}
