// Regions and jobs on a GPU, against cooperative kernels that were written by hand, and par's separate loops.
#include <cooperative_groups.h>

#include <atomic>
#include <chrono>
#include <cub/block/block_reduce.cuh>
#include <mutex>

#include "harness/cuda.hpp"
#include "harness/regions.hpp"
#include "harness/threads.hpp"

namespace bench {
namespace {

using namespace regions;

/// Each sum has a total of its own, so that none needs a barrier to be cleared.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    solver_kernel(int side, double* __restrict__ x, double* __restrict__ r, double* __restrict__ p,
                  double* __restrict__ q, double* totals) {
  const int n = side * side, first = static_cast<int>(blockIdx.x * Threads + threadIdx.x),
            stride = static_cast<int>(gridDim.x * Threads);
  const auto wait = [] { gridDim.x == 1 ? __syncthreads() : cooperative_groups::this_grid().sync(); };
  const auto sum = [&](const auto& term) {
    __shared__ typename cub::BlockReduce<double, Threads>::TempStorage room;
    double own = 0;
    for (int i = first; i < n; i += stride) own += term(i);
    own = cub::BlockReduce<double, Threads>(room).Sum(own);
    if (threadIdx.x == 0) atomicAdd(totals, own);
    wait();
    return gridDim.x == 1 ? __ldcg(totals++) : *totals++;
  };
  double now = sum([&](int i) { return x[i] = 0, r[i] = p[i] = right_side(i), r[i] * r[i]; });
  for (int step = 0; step < solver_steps; ++step) {
    const double alpha = now / sum([&](int i) { return (q[i] = heat_row(p, i, side)) * p[i]; });
    const double next = sum([&](int i) { return x[i] += alpha * p[i], r[i] -= alpha * q[i], r[i] * r[i]; });
    for (int i = first; i < n; i += stride) p[i] = r[i] + next / now * p[i];
    wait();
    now = next;
  }
}

/// The vertices of one round lie after those of the last.
__global__ void search_kernel(int* depth, int* queue, int* counts) {
  const int first = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
            stride = static_cast<int>(gridDim.x * blockDim.x);
  for (int round = 0, count = 1; count > 0; count = counts[round++]) {
    for (int at = first; at < count; at += stride) {
      around_cell(queue[at], [&](int other) {
        if (atomicCAS(&depth[other], -1, round + 1) == -1) queue[count + atomicAdd(&counts[round], 1)] = other;
      });
    }
    cooperative_groups::this_grid().sync();
    queue += count;
  }
}

struct grid {
  const void* kernel;
  unsigned blocks, threads;

  template <class... Arguments>
  void launch(Arguments... arguments) const {
    void* list[] = {static_cast<void*>(&arguments)...};
    check(cudaLaunchCooperativeKernel(kernel, blocks, threads, list));
  }
};

/// Calls `run(grid)` with every kernel, for several numbers of blocks, and returns the fastest.
template <class Run>
grid fastest_grid(std::initializer_list<std::pair<const void*, unsigned>> kernels, const Run& run) {
  const auto each_one = static_cast<unsigned>(par::current_device().multiprocessors());
  grid best{};
  auto shortest = std::chrono::steady_clock::duration::max();
  for (const auto& [kernel, threads] : kernels) {
    int fitting = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, kernel, static_cast<int>(threads), 0));
    for (const unsigned blocks :
         {1U, 4U, 8U, 16U, 32U, 64U, each_one, 2 * each_one, 4 * each_one, fitting * each_one}) {
      for (int turn = 0; turn < 2 && blocks <= fitting * each_one; ++turn) {
        const auto start = std::chrono::steady_clock::now();
        run(grid{kernel, blocks, threads}), wait_for_gpu();
        const auto took = std::chrono::steady_clock::now() - start;
        if (took < shortest) shortest = took, best = {kernel, blocks, threads};
      }
    }
  }
  return best;
}

template <class Kernel>
std::pair<const void*, unsigned> with_threads(Kernel* kernel, unsigned threads) {
  return {reinterpret_cast<const void*>(kernel), threads};
}

void solve(int side) {
  const std::string work = "region solver " + std::to_string(side);
  if (!is_wanted(work)) return;
  const solver with_par(side);
  const auto n = static_cast<std::size_t>(side) * side;
  const device_buffer<double> x(n), r(n), p(n), q(n), totals(2 * solver_steps + 1);
  double residual = 0;
  const auto by_hand = [&](const grid& shape) {
    check(cudaMemsetAsync(totals.get(), 0, totals.bytes()));
    shape.launch(side, x.get(), r.get(), p.get(), q.get(), totals.get());
    check(cudaMemcpy(&residual, totals.get() + totals.size() - 1, sizeof residual, cudaMemcpyDeviceToHost));
  };
  const grid best = fastest_grid({with_threads(solver_kernel<256>, 256), with_threads(solver_kernel<512>, 512),
                                  with_threads(solver_kernel<1024>, 1024)},
                                 by_hand);
  const checker agrees = agrees_with(with_par, residual);
  contest peers(work, solver_steps, 0, wait_for_gpu);
  peers.enter("par", [&] { residual = par::region<double>(with_par); }, agrees);
  peers.enter("CUDA", [&] { by_hand(best); }, agrees);
  peers.run();
}

void long_loops() {
  if (!is_wanted("long loop in a region") && !is_wanted("long sum in a region")) return;
  constexpr int n = 1 << 28;
  const par::array<float> a(n), c(n);
  par::for_each(n, [=] __device__(int i) { a[i] = par::rng(1, i).uniform<float>(); });
  const par::array<const float> in = a, b = a.clone();
  const auto add = [=] __device__(int i) { c[i] = in[i] + b[i]; };
  const checker adds = [&](const action& run) { return c.fill(0), run(), c.get(n - 1) == 2 * in.get(n - 1); };
  contest loops("long loop in a region", n, 12.0 * n, wait_for_gpu);
  loops.enter("par, region", [&] { par::region([=] __device__(par::team all) { all.for_each(n, add); }); }, adds);
  loops.enter("par, for_each", [&] { par::for_each(n, add); }, adds);
  loops.run();

  const auto term = [=] __device__(int i) { return in[i]; };
  float total = 0;
  const checker has_bits = [&, wanted = par::sum<float>(in)](const action& run) {
    return total = 0, run(), total == wanted;
  };
  contest sums("long sum in a region", n, 4.0 * n, wait_for_gpu);
  sums.enter(
      "par, region",
      [&] { total = par::region<float>([=] __device__(par::team all) { return all.sum<float>(n, term); }); }, has_bits);
  sums.enter("par, sum", [&] { total = par::sum<float>(n, term); }, has_bits);
  sums.run();
}

/// Each of 17 loops writes an array of its own, from two earlier ones.
struct chain {
  static constexpr int loops = 17;
  std::array<par::array<double>, loops + 1> values;

  template <int Loop>
  PAR_FN void step(int i) const {
    values[Loop + 1][i] = 0.5 * values[Loop][i] + 0.25 * values[Loop / 2][i] + 1;
  }
  template <int... Loops>
  PAR_FN void merged(int i, std::integer_sequence<int, Loops...> /*all*/) const {
    (step<Loops>(i), ...);
  }
  template <int Loop>
  PAR_FN void from(const par::team& all) const {
    all.for_each(par::nowait(static_cast<int>(values[0].size())), [this](int i) { step<Loop>(i); });
    if constexpr (Loop + 1 < loops) from<Loop + 1>(all);
  }

  PAR_FN void operator()(int i) const { merged(i, std::make_integer_sequence<int, loops>{}); }
  PAR_FN void operator()(par::team all) const { from<0>(all); }
};

void nowait_loops(int log_size) {
  const std::string work = "nowait loops over 2^" + std::to_string(log_size);
  if (!is_wanted(work)) return;
  const int n = 1 << log_size;
  chain body;
  for (auto& each : body.values) each = par::arange<double>(n);
  par::for_each(n, body);
  const par::array<double>& last = body.values.back();
  const checker agrees = [&, wanted = last.get(n - 1)](const action& run) {
    return last.fill(0), run(), last.get(n - 1) == wanted;
  };
  contest peers(work, n, 8.0 * n * (chain::loops + 1), wait_for_gpu);
  peers.enter("par, region", [&] { par::region(body); }, agrees);
  peers.enter("par, merged by hand", [&] { par::for_each(n, body); }, agrees);
  peers.run();
}

checker gives_depths(const par::array<int>& depth, const std::vector<int>& wanted) {
  return [&](const action& run) { return depth.fill(0), run(), depth.to_vector() == wanted; };
}

void search_grid() {
  const std::string work = "jobs on a grid";
  if (!is_wanted(work)) return;
  const grid_search body;
  std::vector<int> wanted(body.depth.size());
  search_serially(wanted, 0, [](int cell, const auto& visit) { around_cell(cell, visit); });
  const device_buffer<int> depth(wanted.size()), queue(wanted), counts(2 * grid_side);
  const auto by_hand = [&](const grid& shape) {
    check(cudaMemsetAsync(depth.get(), -1, depth.bytes()));
    check(cudaMemsetAsync(depth.get(), 0, sizeof(int)));
    check(cudaMemsetAsync(counts.get(), 0, counts.bytes()));
    shape.launch(depth.get(), queue.get(), counts.get());
  };
  const grid best = fastest_grid({with_threads(search_kernel, 64), with_threads(search_kernel, 256)}, by_hand);
  contest peers(work, body.depth.size(), 0, wait_for_gpu);
  peers.enter(
      "par", [&] { begin_search(body.depth, 0), par::for_each(par::jobs{0}, body); }, gives_depths(body.depth, wanted));
  peers.enter("CUDA", [&] { by_hand(best); }, [&](const action& run) { return run(), depth.to_vector() == wanted; });
  peers.run();
}

/// The threads take a few vertices at a time from each round.
void search_with_threads(const power_law_graph& graph, std::vector<int>& depth) {
  std::ranges::fill(depth, -1);
  depth[graph.source] = 0;
  std::mutex merging;
  for (std::vector<int> round{graph.source}, next; !round.empty(); round = std::exchange(next, {})) {
    std::atomic<std::size_t> taken = 0;
    const std::size_t grain = round.size() / 1024 + 1;
    in_threads(0, [&, neighbours = graph.neighbours(), level = depth[round[0]] + 1](int /*begin*/, int /*end*/) {
      std::vector<int> found;
      for (std::size_t first = 0; (first = taken.fetch_add(grain)) < round.size();) {
        for (std::size_t at = first; at < std::min(first + grain, round.size()); ++at) {
          neighbours(round[at], [&](int other) { claim(depth[other], level) ? found.push_back(other) : void(); });
        }
      }
      const std::scoped_lock lock(merging);
      next.insert(next.end(), found.begin(), found.end());
    });
  }
}

void search_graph() {
  const std::string work = "jobs on a power-law graph";
  if (!is_wanted(work)) return;
  const power_law_graph graph;
  const graph_search body(graph);
  std::vector<int> wanted(graph.vertices), depth(graph.vertices);
  search_serially(wanted, graph.source, graph.neighbours());
  contest peers(work, graph.vertices, 0, wait_for_gpu);
  peers.enter(
      "par", [&] { begin_search(body.depth, graph.source), par::for_each(par::teams(par::jobs{graph.source}), body); },
      gives_depths(body.depth, wanted));
  peers.enter(
      "std::thread", [&] { search_with_threads(graph, depth); },
      [&](const action& run) { return run(), depth == wanted; });
  peers.run();
}

}  // namespace
}  // namespace bench

void bench::suite() {
  for (const int side : {64, 256, 1024}) solve(side);
  long_loops();
  for (const int log_size : {15, 20}) nowait_loops(log_size);
  search_grid();
  search_graph();
}
