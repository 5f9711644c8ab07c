// Grids, arguments and limits.
#include <algorithm>
#include <array>

#include "support/support.hpp"

namespace launches {

PAR_FN void count_visit(par::thread t, par::view<int> visits) {
  if (t.global_idx().x < visits.size()) visits[t.global_idx().x] += 1;
}

struct place {
  par::xyz<int> thread_idx, block_idx, block_dim, grid_dim;
  par::xyz<par::index_t> global_dim;
};

TEST_CASE("every thread of a 3-D grid knows its place") {
  const par::array<place, 3> places(4 * 2, 3 * 3, 2 * 5);
  par::kernel([=] __device__(par::thread t) {
    const auto [x, y, z] = t.global_idx();
    places(z, y, x) = {t.thread_idx(), t.block_idx(), t.block_dim(), t.grid_dim(), t.global_dim()};
  })[{{2, 3, 4}, par::dim{5, 3, 2}}]();
  int wrong = 0;
  for (int number = 0; number < places.size(); ++number) {
    const int x = number % 10, y = number / 10 % 9, z = number / 90;
    const place& seen = places(z, y, x);
    wrong += seen.thread_idx != par::xyz<int>{x % 5, y % 3, z % 2} ||
             seen.block_idx != par::xyz<int>{x / 5, y / 3, z / 2} || seen.block_dim != par::xyz<int>{5, 3, 2} ||
             seen.grid_dim != par::xyz<int>{2, 3, 4} || seen.global_dim != par::xyz<par::index_t>{10, 9, 8};
  }
  CHECK(wrong == 0);
}

TEST_CASE("a vector moves there and back, and any integers make a grid") {
  const par::kernel visit(par::fn<count_visit>);
  std::vector<int> values{0, 1, 2, 3, 4};
  visit[{std::size_t{1}, short{32}}](values);
  visit[{5U, 1LL}](values);
  CHECK(values == std::vector{2, 3, 4, 5, 6});
}

TEST_CASE("for_all covers any count, and no blocks run nothing") {
  const par::kernel visit(par::fn<count_visit>);
  for (const int count : {0, 1, 255, 256, 257, 10'007}) {
    const par::array<int> visits(count);
    visit.for_all(count)(visits);
    visit.for_all(-1)(visits);
    visit[{0, 32}](visits);
    CHECK(std::ranges::count(visits, 1) == count);
  }
}

PAR_FN void note_block(par::thread t, par::view<int> size) {
  if (t.global_idx().x == 0 && t.global_idx().y == 0) size[0] = t.block_dim().x;
}

TEST_CASE("launch bounds size the blocks of for_all, and refuse larger ones") {
  const par::array<int> size(1);
  const par::kernel bounded(par::fn<note_block>, par::launch_bounds<96, 2>{});
  bounded.for_all(1000)(size);
  CHECK(size[0] == 96);
  bounded[{1, {8, 4}}](size);
  CHECK_THAT(failure_of([&] { bounded[{1, {50, 2}}](size); }),
             mentions("asks for 100 threads") && mentions("1 to 96") && mentions("launch_bounds"));
  CHECK(size[0] == 8);
  const par::cooperative_kernel together(par::fn<note_block>, par::launch_bounds<512>{});
  together.for_all(1000)(size);
  CHECK(size[0] == 512);
}

TEST_CASE("a pause of any length ends, and a timer sees it") {
  const par::array<int> passed(1);
  const par::timer watch;
  par::for_each(1, [=] __device__(int) {
    for (int time = 0; time < 4; ++time) par::nanosleep(INT64_MAX);
    par::nanosleep(-1);
    passed[0] = 1;
  });
  // Only a lower bound, which a busy machine cannot break.
  CHECK(watch.milliseconds() > 0.5);
  CHECK(passed[0] == 1);
}

TEST_CASE("grid strides visit each index once") {
  const par::array<int, 3> visits(5, 7, 50);
  par::kernel([=] __device__(par::thread t) {
    for (const auto z : t.grid_stride_z(5)) {
      for (const auto y : t.grid_stride_y(par::range(6, -1, -1))) {
        for (const auto x : t.grid_stride(par::range(1, 50, 2))) visits(z, y, x) += 1;
      }
    }
  })[{{2, 1, 2}, {4, 3, 1}}]();
  CHECK(std::ranges::count(visits.flat().slice(1, visits.size(), 2), 1) == visits.size() / 2);
  CHECK(std::ranges::count(visits, 0) == visits.size() / 2);
}

/// There, blocks times threads stays below 2^32 along an axis.
inline bool on_hip() { return par::current_device().id().starts_with("hip"); }

TEST_CASE("a global index goes past 32 bits, or the grid is refused", "[gpu]") {
  const par::array<par::index_t> last(1);
  const auto launch = par::kernel([=] __device__(par::thread t) {
    if (t.global_idx().x == t.global_dim().x - 1) last[0] = t.global_idx().x;
  })[{(1 << 22) + 1, 1024}];
  if (on_hip()) {
    CHECK_THAT(failure_of(launch), mentions("0 to 4194303"));
  } else {
    launch();
    CHECK(last[0] == (par::index_t{1} << 32) + 1023);
  }
}

TEST_CASE("a read-only table is captured or passed") {
  const std::array<int, 4> primes{2, 3, 5, 7};
  const std::vector<int> scales{1, 10, 100, 1000};
  const par::array<int> out(4);
  const par::kernel scale_primes([=] __device__(par::thread t, par::view<const int> scale, int extra) {
    const int i = t.thread_idx().x;
    out[i] = primes[i] * scale[i] + extra;
  });
  scale_primes[{1, 4}](scales, 1);
  CHECK(out.to_vector() == std::vector{3, 31, 501, 7001});
}

TEST_CASE("an impossible grid throws at once, with the value and the limit") {
  const par::kernel visit(par::fn<count_visit>);
  const par::array<int> visits(4);
  const auto refused = [&](const par::grid& shape, const char* value, const char* limit) {
    CHECK_THROWS_WITH(visit[shape](visits), mentions(value) && mentions(limit) && mentions("launches.cpp"));
  };
  refused({1, 5000}, "5000 threads", "1 to 1024");
  refused({1, {64, 32}}, "2048 threads", "1 to 1024");
  refused({1, {1, 1, 65}}, "65 threads in a block along z", "1 to 64");
  refused({1, 0}, "0 threads", "1 to 1024");
  const char* const most_blocks = on_hip() ? "0 to 134217727" : "0 to 2147483647";
  refused({-2, 32}, "-2 blocks", most_blocks);
  refused({par::index_t{1} << 32, 32}, "4294967296 blocks", most_blocks);
  refused({{1, 70'000}, 32}, "70000 blocks along y", "65535");
  refused({1, 32, 1 << 20}, "1048576 bytes", "0 to ");
  refused({1, 32, -8}, "-8 bytes", "0 to ");
  CHECK(std::ranges::count(visits, 0) == 4);
}

TEST_CASE("kernels are recorded and replayed") {
  const par::array<int> visits(100);
  const par::kernel visit(par::fn<count_visit>);
  const auto step = par::record([&] { visit[{4, 32}](visits); });
  step.replay(300);
  CHECK(std::ranges::count(visits, 300) == 100);
}

TEST_CASE("a failed assertion names its thread and block, and the device lives on") {
  const par::array<int> reached(1);
  const auto fails_in = par::kernel([=] __device__(par::thread t, int unlucky) {
    PAR_ASSERT(t.global_idx().x != unlucky || t.thread_idx().y != 1, "unlucky thread");
    par::atomic_add(reached[0], 1);
  });
  CHECK_THAT(failure_of<par::kernel_error>([&] { fails_in[{3, {8, 2}}](21); }),
             mentions("unlucky thread") && mentions("thread (5, 1) of block 2") && mentions("launches.cpp"));
  reached.fill(0);
  fails_in[{3, {8, 2}}](-1);
  CHECK(reached[0] == 48);
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("a kernel runs inside a CPU loop", "[cpu]") {
  const par::array<int, 2> visits(6, 40);
  par::for_each(6, [=](int y) { par::kernel(par::fn<count_visit>)[{2, 32}](visits.row(y)); });
  CHECK(std::ranges::count(visits, 1) == visits.size());
}
#endif

TEST_CASE("a cooperative for_all that is cut short has to stride") {
  constexpr int n = 1 << 20;
  const par::array<int> marks(n);
  const auto one_each = par::cooperative_kernel([=] __device__(par::thread t) {
    if (const auto i = t.global_idx().x; i < n) marks[i] = 1;
  });
  CHECK_THAT(failure_of<par::kernel_error>([&] { one_each.for_all(n)(); }), mentions("t.grid_stride(n)"));
  CHECK(failure_of([&] { one_each.for_all(1000)(); }).empty());
  const auto striding = par::cooperative_kernel([=] __device__(par::thread t) {
    for (const auto i : t.grid_stride(n)) marks[i] = 2;
  });
  striding.for_all(n)();
  CHECK(par::sum<int>(marks) == 2 * n);
}

}  // namespace launches
