// The device that chooses. Where a loop goes depends on the clock, so these hold wherever it does.
#include <chrono>
#include <random>
#include <thread>

#include "device/automatic.hpp"
#include "memory/kinds.hpp"

namespace choosing {

using values = std::vector<int>;

/// On the simulator, that stands for the GPU.
par::device chooser() {
  if (!on_simulator()) return par::automatic();
  static auto* const with_simulator = new par::detail::automatic_backend(&par::detail::simulator_backend());
  return par::device(*with_simulator);
}

struct mix {
  int rounds;
  PAR_FN void operator()(int i, par::view<unsigned> to, par::view<const unsigned> from) const {
    PAR_ASSERT(rounds >= 0);
    unsigned state = to[i] + from[i];
    for (int round = 0; round < rounds; ++round) state = state * state + 1;
    to[i] = state + 1;
  }
};

TEST_CASE("each index runs once, wherever loops and the host have left the arrays") {
  constexpr int size = 1100;
  const auto program = [](const par::device& device) {
    const auto guard = par::use(device);
    std::minstd_rand random(5);
    std::vector<unsigned> lent(size, 1);
    std::vector<par::array<unsigned>> arrays;
    arrays.reserve(3);
    for (unsigned k = 0; k < 3; ++k) arrays.emplace_back(std::vector(size, k));
    for (int step = 0; step < 120; ++step) {
      const auto &to = arrays[random() % 3], &from = arrays[random() % 3];
      const mix body{random() % 3 == 0 ? 100 : 0};
      switch (random() % 7) {
        case 0:
          to[random() % size] += from.get(7);
          break;
        case 1:
          to.prefetch();
          break;
        case 2:
          par::for_each(size, body, par::streamed(lent), from);
          break;
        case 3:
          to.set(0, par::sum<unsigned>(from));
          break;
        case 4:
          par::record([&] { par::for_each(size, body, to, from); }).replay(3);
          break;
        default:
          par::for_each(size, body, to, from);
      }
    }
    return std::vector{lent, arrays[0].to_vector(), arrays[1].to_vector(), arrays[2].to_vector()};
  };
  CHECK(program(chooser()) == program(par::cpu()));
}

TEST_CASE("small loops over vectors stay at home") {
  const auto guard = par::use(chooser());
  std::vector<unsigned> to(10);
  const std::vector<unsigned> from(10);
  const auto moved = transfers_of([&] {
    for (int round = 0; round < 3; ++round) par::for_each(10, mix{0}, to, from);
  });
  CHECK(to[9] == 3);
  CHECK(moved.bytes_to_device == 0);
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("one slow start does not send a small loop away") {
  const auto guard = par::use(chooser());
  values runs(1);
  const auto cold_at_first = [](int i, par::view<int> done) {
    if (done[i]++ == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  const auto moved = transfers_of([&] {
    for (int round = 0; round < 3; ++round) par::for_each(1, cold_at_first, runs);
  });
  CHECK(runs[0] == 3);
  CHECK(moved.bytes_to_device == 0);
}
#endif

TEST_CASE("a loop follows device memory, and its failure comes back", "[device]") {
  const auto guard = par::use(chooser());
  const par::array<unsigned> fixed(1000, par::memory::device);
  fixed.fill(2);
  CHECK(transfers_of([&] { par::for_each(1000, mix{0}, fixed, fixed); }).bytes_to_host == 0);
  CHECK(fixed.get(999) == 5);
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(1000, mix{-1}, fixed, fixed); }),
             mentions("rounds >= 0"));
  CHECK(failure_of([] {}).empty());
}

TEST_CASE("a __device__ lambda runs under it") {
  const auto guard = par::use(chooser());
  const par::array<int> a(4);
  par::for_each(4, [=] __device__(int i) { a[i] = i; });
  CHECK(a.to_vector() == values{0, 1, 2, 3});
}

TEST_CASE("it has streams and timers, and is not among the devices") {
  const auto guard = par::use(chooser());
  CHECK(par::current_device().id() == "auto");
  CHECK(std::ranges::count(par::devices(), par::automatic()) == 0);
  const par::array<unsigned> a(1000, par::memory::device);
  const par::stream other;
  const par::timer clock;
  {
    const auto there = par::use(other);
    par::for_each(1000, mix{0}, a, a);
  }
  par::for_each(1000, mix{0}, a, a);
  CHECK(clock.seconds() >= 0);
  CHECK(a.get(0) == 3);
}

}  // namespace choosing
