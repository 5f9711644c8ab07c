// Kernels in which the first thread to wait, or to fail, comes after many that have run to their end.
#include "support/widths.hpp"

namespace late_waits {

TEST_CASE("blocks that meet at a barrier may follow blocks that do not") {
  constexpr int blocks = 300, threads = 64, first_waiting = 211;
  for_each_width([] {
    const auto values = par::arange<int>(blocks * threads), changes = par::array<int>(blocks * threads);
    par::kernel([=] __device__(par::thread t) {
      const auto own = t.global_idx().x;
      if (t.block_idx().x < first_waiting) {
        changes[own] -= 1;
        return;
      }
      // The second read must not reuse the first, though this thread writes nothing there.
      const int before = values[own ^ 1];
      t.sync();
      values[own] += 1000;
      t.sync();
      changes[own] += values[own ^ 1] - before;
    })[{blocks, threads}]();
    CHECK(par::all_of(blocks * threads,
                      [=] __device__(int i) { return changes[i] == (i < first_waiting * threads ? -1 : 1000); }));
  });
}

TEST_CASE("two lanes may shuffle after the threads before them have returned") {
  for_each_width([] {
    const par::array<int, 3> seen(3 * 4, 2 * 5, 4 * 4);
    par::kernel([=] __device__(par::thread t) {
      const auto [x, y, z] = t.global_idx();
      const int number = t.thread_idx().x + 4 * (t.thread_idx().y + 5 * t.thread_idx().z);
      int value = number;
      if (t.block_idx() == par::xyz<int>{2, 1, 1} && number / 2 == 35) {
        value = t.warp().only(par::lane_mask{3} << 6).shuffle_xor(number, 1);
      }
      seen(z, y, x) += 1 + value - number;
    })[{{4, 2, 3}, par::dim{4, 5, 4}}]();
    CHECK((seen(7, 7, 10) == 2 && seen(7, 7, 11) == 0));
    CHECK(std::ranges::count(seen.to_vector(), 1) == seen.size() - 2);
  });
}

TEST_CASE("a failed check names its thread among those that never wait") {
  const par::kernel failing(
      [] __device__(par::thread t) { PAR_ASSERT(t.global_idx().x != 8 * 37 + 5 || t.global_idx().y != 3); });
  for_each_width([&] {
    CHECK_THAT(failure_of<par::kernel_error>([&] { failing[{50, par::dim{8, 4}}](); }),
               mentions("in thread (5, 3) of block 37"));
  });
}

TEST_CASE("a check under noexcept names at least its block") {
  const par::kernel failing([] __device__(par::thread t) noexcept { PAR_ASSERT(t.global_idx().x != 8 * 37 + 5); });
  for_each_width([&] {
    const std::string message = failure_of<par::kernel_error>([&] { failing[{50, 8}](); });
    CHECK_THAT(message, mentions("in block 37") || mentions("in thread 5 of block 37"));
  });
}

TEST_CASE("a barrier that earlier threads have passed by is an error", "[cpu]") {
  const par::kernel uneven([] __device__(par::thread t) {
    if (t.global_idx().x == 8 * 37 + 5) t.sync();
  });
  for_each_width([&] {
    CHECK_THAT(failure_of<par::kernel_error>([&] { uneven[{50, 8}](); }),
               mentions("thread 5 waits") && mentions("thread 0 has returned") && mentions("in block 37"));
  });
}

}  // namespace late_waits
