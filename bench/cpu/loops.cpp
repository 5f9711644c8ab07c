// par on the CPU, beside OpenMP, oneTBB and std::thread on raw pointers.
#ifdef HAS_TBB
#include <tbb/parallel_for.h>
#endif

#include "harness/contest.hpp"
#include "harness/threads.hpp"
#include "harness/vectors.hpp"

namespace bench {

/// Runs the items from `begin` up to `end` of the first axis. The arrays are copies, so no store can change them.
template <class Body, class Input, class Output>
void run_items(int begin, int end, const Input a, const Input b, const Output c) {
  constexpr int border = Body::border;
  for (int i = begin + border; i < end + border; ++i) {
    if constexpr (Body::rank == 1) {
      Body{}(i, a, b, c);
    } else {
      for (int x = border; x < c.shape.along[1] - border; ++x) Body{}(i, x, a, b, c);
    }
  }
}

/// `Own` is the same body with par's mathematics.
template <class Body, class T, class Own = Body>
void loop(const std::string& work, extents<Body::rank> shape) {
  if (!is_wanted(work)) return;
  const problem<Body, T> posed{shape};
  // All peers work on the same memory, so that none has better pages.
  const auto x = posed.make(0), y = posed.make(1), z = posed.make(2);
  const raw_array<const T, Body::rank> a{x.data(), shape}, b{y.data(), shape};
  const raw_array<T, Body::rank> c{z.data(), shape};
  const int items = shape.along[0] - 2 * Body::border;
  const auto part = [=](int begin, int end) { run_items<Body>(begin, end, a, b, c); };

  part(0, items);
  const std::vector<T> expected = z.to_vector();
  const checker check = [&](const action& run) {
    posed.reset(2, z);
    run();
    return std::ranges::equal(z, expected, agree<T>);
  };

  contest peers(work, shape.size(), posed.bytes());
  peers.enter("par", [&, space = posed.space()] { par::for_each(space, Own{}, x, y, z); }, check);
#ifdef _OPENMP
  const int threads = par::cpu().multiprocessors();
  peers.enter(
      "OpenMP",
      [=] {
#pragma omp parallel for num_threads(threads) firstprivate(a, b, c)
        for (int i = 0; i < items; ++i) run_items<Body>(i, i + 1, a, b, c);
      },
      check);
  peers.enter("omp simd, native", [=] { run_native<Own, T>(a, b, c); }, check);
#endif
#ifdef HAS_TBB
  peers.enter(
      "oneTBB",
      [=] {
        tbb::parallel_for(tbb::blocked_range(0, items), [=](const auto& some) { part(some.begin(), some.end()); });
      },
      check);
#endif
  peers.enter("std::thread", [=] { in_threads(items, part); }, check);
  peers.let_pools_rest();
  peers.run();
}

void suite() {
  const auto guard = par::use(par::cpu());
  for (const int count : {1000, 10000, 1 << 17, 1 << 20, 1 << 26}) loop<add, float>("CPU add f32", {count});
  loop<add, std::uint8_t>("CPU add u8", {1 << 28});
  for (const int side : {1024, 8192}) loop<heat, float>("CPU heat f32", {side, side});
  for (const int side : {1024, 4096}) loop<life, std::uint8_t>("CPU life u8", {side, side});
  loop<n_body, float>("CPU n-body f32", {4096});
  loop<ray_to_sphere, float>("CPU ray to a sphere f32", {1 << 20});
  loop<hash, std::uint32_t>("CPU hash u32", {1 << 20});
  loop<black_scholes<false>, float, black_scholes<true>>("CPU Black-Scholes f32", {1 << 20});
  loop<polynomial, float>("CPU polynomial f32", {1 << 20});
  loop<triangle, std::uint32_t>("CPU uneven", {10000});
}

}  // namespace bench
