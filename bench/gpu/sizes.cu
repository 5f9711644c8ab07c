// From a thousand elements to 2^30: what a launch costs, and where the GPU starts to beat threads.
#include <atomic>

#include "harness/gpu_peers.hpp"
#include "harness/threads.hpp"

namespace bench {

void launches() {
  const std::string work = "1024 launches";
  if (!is_wanted(work)) return;
  constexpr int count = 1000, times = 1024;
  const std::vector<float> ones(count, 1), twos(count, 2), wanted(count, 3);
  contest peers(work, count, 0, wait_for_gpu);

  const par::array<float> a(ones), b(twos), c(count);
  const auto with_par = [=] { par::for_each(count, add{}, a, b, c); };
  const checker check_par = [&](const action& run) {
    c.fill(0);
    run();
    return c.to_vector() == wanted;
  };
  const device_buffer<float> x(ones), y(twos), z(count);
  const raw_call<add, float> call{{x.get(), {count}}, {y.get(), {count}}, {z.get(), {count}}};
  const checker check_raw = [&](const action& run) {
    check(cudaMemset(z.get(), 0, z.bytes()));
    run();
    return z.to_vector() == wanted;
  };
  const auto repeated = [](auto launch) {
    return [=] {
      for (int done = 0; done < times; ++done) launch();
    };
  };

  peers.enter("par", repeated(with_par), check_par);
  peers.enter("par, replayed", [step = par::record(with_par)] { step.replay(times); }, check_par);
  peers.enter("hand-written", repeated([=] { flat_kernel<<<(count + 255) / 256, 256>>>(call, count); }), check_raw);
  peers.enter("Thrust for_each", repeated([=] {
                thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<int>(0), count, call);
              }),
              check_raw);
  peers.run();
}

/// The data starts and ends in std::vectors, and each run waits for its results.
template <class Body>
void on_vectors(const std::string& work, int count) {
  if (!is_wanted(work)) return;
  const problem<Body, float> posed{{count}};
  const par::array<float> x = posed.make(0), y = posed.make(1), z = posed.make(2);
  const std::vector<float> a = x.to_vector(), b = y.to_vector();
  std::vector<float> c(count);
  const auto is_right = [&] {
    std::atomic<bool> right{true};
    in_threads(count, [&](int begin, int end) {
      // Working the answers out costs more than any peer's run, so a long array is checked at a million places.
      for (int i = end - 1; i >= begin; i -= count / 1000003 + 1) {
        if (!agree(c[i], posed.answer(i))) right = false;
      }
    });
    return right.load();
  };
  const checker check_vector = [&](const action& run) {
    std::ranges::fill(c, -1);
    run();
    return is_right();
  };
  const auto serially = [&](int begin, int end) {
    for (int i = begin; i < end; ++i) Body{}(i, a.data(), b.data(), c.data());
  };

  contest peers(work, count, posed.bytes());
  peers.enter("par, with copies", [&] { par::for_each(count, Body{}, a, b, c); }, check_vector);
  peers.enter(
      "par, resident",
      [&] {
        par::for_each(count, Body{}, x, y, z);
        par::synchronize();
      },
      [&](const action& run) {
        z.fill(-1);
        run();
        par::copy(z, c);
        return is_right();
      });
  peers.enter("std::thread", [&] { in_threads(count, serially); }, check_vector);
  if (count <= 1 << 20) peers.enter("one thread", [&] { serially(0, count); }, check_vector);
  peers.run();
}

void suite() {
  launches();
  for (const int count : {1 << 17, 1 << 20, 1 << 23}) {
    if (is_wanted("add f32, by size")) gpu_contest<add, float>("add f32, by size", {{count}}).run();
  }
  for (const int count : {1000, 1 << 14, 1 << 17, 1 << 20, 1 << 23, 1 << 26, 1 << 30}) {
    on_vectors<add>("add on vectors", count);
    if (count <= 1 << 23) on_vectors<polynomial>("polynomial on vectors", count);
  }
}

}  // namespace bench
