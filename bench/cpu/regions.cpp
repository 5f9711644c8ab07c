// A solver in a region and searches by jobs on the CPU, against OpenMP's barriers and oneTBB's loops.
#include "harness/regions.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <atomic>
#include <cstring>
#include <functional>

namespace bench {
namespace {

using namespace regions;

double solve_with_openmp(int side, double* __restrict x, double* __restrict r, double* __restrict p,
                         double* __restrict q) {
  const int n = side * side;
  // Each step has totals of its own, so that none needs a barrier to be cleared.
  std::vector<double> residuals(solver_steps + 1), curvatures(solver_steps);
  double *residual = residuals.data(), *curvature = curvatures.data();
#pragma omp parallel
  {
#pragma omp for simd reduction(+ : residual[ : 1])
    for (int i = 0; i < n; ++i) x[i] = 0, r[i] = p[i] = right_side(i), residual[0] += r[i] * r[i];
    for (int step = 0; step < solver_steps; ++step) {
      double own = 0;
#pragma omp for nowait
      for (int i = 0; i < n; ++i) own += (q[i] = heat_row(p, i, side)) * p[i];
#pragma omp atomic
      curvature[step] += own;
#pragma omp barrier
      const double alpha = residual[step] / curvature[step];
      own = 0;
#pragma omp for nowait
      for (int i = 0; i < n; ++i) x[i] += alpha * p[i], r[i] -= alpha * q[i], own += r[i] * r[i];
#pragma omp atomic
      residual[step + 1] += own;
#pragma omp barrier
      const double beta = residual[step + 1] / residual[step];
#pragma omp for simd
      for (int i = 0; i < n; ++i) p[i] = r[i] + beta * p[i];
    }
  }
  return residual[solver_steps];
}

double solve_with_tbb(int side, double* __restrict x, double* __restrict r, double* __restrict p,
                      double* __restrict q) {
  using part = tbb::blocked_range<int>;
  const part all(0, side * side, 1024);
  const auto sum = [&](const auto& term) {
    const auto add_up = [&](const part& some, double total) {
      for (int i = some.begin(); i < some.end(); ++i) total += term(i);
      return total;
    };
    return tbb::parallel_reduce(all, 0.0, add_up, std::plus<>(), tbb::static_partitioner());
  };
  double now = sum([=](int i) { return x[i] = 0, r[i] = p[i] = right_side(i), r[i] * r[i]; });
  for (int step = 0; step < solver_steps; ++step) {
    const double alpha = now / sum([=](int i) { return (q[i] = heat_row(p, i, side)) * p[i]; });
    const double next = sum([=](int i) { return x[i] += alpha * p[i], r[i] -= alpha * q[i], r[i] * r[i]; });
    const auto turn = [=, beta = next / now](const part& some) {
      for (int i = some.begin(); i < some.end(); ++i) p[i] = r[i] + beta * p[i];
    };
    tbb::parallel_for(all, turn, tbb::static_partitioner());
    now = next;
  }
  return now;
}

void solve(int side) {
  const std::string work = "CPU region solver " + std::to_string(side);
  if (!is_wanted(work)) return;
  const solver with_par(side);
  double residual = 0;
  const checker agrees = agrees_with(with_par, residual);
  const auto with = [&](const auto& peer) {
    return [&] { residual = peer(side, with_par.x.data(), with_par.r.data(), with_par.p.data(), with_par.q.data()); };
  };
  contest peers(work, solver_steps, 0);
  peers.enter("par", [&] { residual = par::region<double>(with_par); }, agrees);
  peers.enter("OpenMP", with(solve_with_openmp), agrees);
  peers.enter("oneTBB", with(solve_with_tbb), agrees);
  peers.let_pools_rest();
  peers.run();
}

/// One queue holds every round. A thread buffers its vertices, and takes their places together.
class shared_queue {
 public:
  explicit shared_queue(std::size_t vertices) : depth(vertices), items_(vertices) {}

  void begin(int source) { depth[source] = 0, items_[0] = source, end = 1; }

  template <class Neighbours>
  void visit(int first, int last, const Neighbours& neighbours) {
    std::array<int, 2048> found;
    int count = 0;
    const auto flush = [&] {
      std::memcpy(&items_[end.fetch_add(count)], found.data(), count * sizeof(int)), count = 0;
    };
    int* const depths = depth.data();
    for (int at = first; at < last; ++at) {
      neighbours(items_[at], [&, next = depths[items_[at]] + 1](int other) {
        if (!claim(depths[other], next)) return;
        found[count++] = other;
        if (count == std::ssize(found)) flush();
      });
    }
    if (count > 0) flush();
  }

  std::vector<int> depth;
  alignas(128) std::atomic<int> end{0};

 private:
  alignas(128) std::vector<int> items_;
};

constexpr int search_grain = 64;

template <class Neighbours>
void search_with_openmp(shared_queue& queue, int source, const Neighbours& neighbours) {
#pragma omp parallel
  {
#pragma omp for
    for (int& each : queue.depth) each = -1;
#pragma omp single
    queue.begin(source);
    for (int first = 0, last = 1; first < last;) {
#pragma omp for schedule(dynamic)
      for (int at = first; at < last; at += search_grain)
        queue.visit(at, std::min(at + search_grain, last), neighbours);
      first = std::exchange(last, queue.end);
#pragma omp barrier
    }
  }
}

template <class Neighbours>
void search_with_tbb(shared_queue& queue, int source, const Neighbours& neighbours) {
  using part = tbb::blocked_range<int>;
  tbb::parallel_for(part(0, static_cast<int>(queue.depth.size())),
                    [&](const part& some) { std::fill_n(&queue.depth[some.begin()], some.size(), -1); });
  queue.begin(source);
  for (int first = 0, last = 1; first < last; first = std::exchange(last, queue.end)) {
    tbb::parallel_for(part(first, last, search_grain),
                      [&](const part& some) { queue.visit(some.begin(), some.end(), neighbours); });
  }
}

template <class Neighbours>
void search(const std::string& work, const par::array<int>& depth, int source, const action& with_par,
            const Neighbours& neighbours) {
  shared_queue queue(depth.size());
  std::vector<int> wanted(depth.size());
  search_serially(wanted, source, neighbours);
  const checker agrees = [&](const action& run) { return queue.depth[1] = -2, run(), queue.depth == wanted; };
  contest peers(work, depth.size(), 0);
  peers.enter(
      "par", [&] { begin_search(depth, source), with_par(); },
      [&](const action& run) { return depth.fill(0), run(), depth.to_vector() == wanted; });
  peers.enter("OpenMP", [&] { search_with_openmp(queue, source, neighbours); }, agrees);
  peers.enter("oneTBB", [&] { search_with_tbb(queue, source, neighbours); }, agrees);
  peers.enter("one thread", [&] { search_serially(queue.depth, source, neighbours); }, agrees);
  peers.let_pools_rest();
  peers.run();
}

}  // namespace
}  // namespace bench

void bench::suite() {
  for (const int side : {64, 256, 1024}) solve(side);
  if (const std::string work = "CPU jobs on a grid"; is_wanted(work)) {
    const grid_search body;
    search(
        work, body.depth, 0, [&] { par::for_each(par::jobs{0}, body); },
        [](int cell, const auto& visit) { around_cell(cell, visit); });
  }
  if (const std::string work = "CPU jobs on a power-law graph"; is_wanted(work)) {
    const power_law_graph graph;
    const graph_search body(graph);
    search(
        work, body.depth, graph.source, [&] { par::for_each(par::teams(par::jobs{graph.source}), body); },
        graph.neighbours());
  }
}
