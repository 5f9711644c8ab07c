// Shuffles, votes and matches, for any warp size.
#include "support/support.hpp"

namespace warps {

/// Notes the line of any expectation that a thread finds false.
struct verdict {
  par::array<int> failed_line = par::array<int>(1), checks = par::array<int>(1);

  PAR_FN void operator()(bool holds, int line) const {
    par::atomic_add(checks[0], 1);
    if (!holds) par::atomic_max(failed_line[0], line);
  }
};

struct odd_sized {
  short parts[5];
};

TEST_CASE("shuffles move values of any size") {
  const verdict expect{};
  const int size = par::current_device().warp_size();
  par::kernel([=] __device__(par::thread t) {
    const par::warp warp = t.warp();
    const int own = t.thread_idx().y * 8 + t.thread_idx().x, lane = warp.lane();
    expect(warp.size() == size && lane == own % size && warp.index() == own / size, __LINE__);
    expect(warp.shuffle(own, 5) == own - lane + 5, __LINE__);
    expect(warp.shuffle(own, size + 1) == own - lane + 1, __LINE__);
    expect(warp.shuffle_up(own + 0.1, 3) == (lane < 3 ? own : own - 3) + 0.1, __LINE__);
    expect(warp.shuffle_down(static_cast<char>(lane), 3) == (lane + 3 < size ? lane + 3 : lane), __LINE__);
    expect(warp.shuffle_xor(odd_sized{{1, 2, 3, 4, static_cast<short>(own)}}, 9).parts[4] == (own ^ 9), __LINE__);
  })[{2, {8, 16}}]();
  CHECK(expect.failed_line[0] == 0);
  CHECK(expect.checks[0] == 6 * 256);
}

TEST_CASE("votes and matches see the lanes that exist and have not returned") {
  const verdict expect{};
  par::kernel([=] __device__(par::thread t) {
    const par::warp warp = t.warp();
    const int lane = warp.lane();
    if (lane == 1) return;
    const int count = warp.index() == 64 / warp.size() ? 10 : warp.size();
    const par::lane_mask live = (~par::lane_mask{0} >> (64 - count)) & ~par::lane_mask{2};
    const par::lane_mask even = live & 0x5555'5555'5555'5555;
    expect(warp.ballot(true) == live, __LINE__);
    expect(warp.ballot(lane % 2 == 0) == even, __LINE__);
    expect(warp.any(lane == 7) && !warp.any(lane == 1), __LINE__);
    expect(warp.all(lane != 1) && !warp.all(lane != 7), __LINE__);
    expect(warp.match_any(par::index_t{lane % 2} << 40) == (lane % 2 == 0 ? even : live ^ even), __LINE__);
    expect(warp.match_all(2.5F) && !warp.match_all(lane == 4), __LINE__);
    expect(par::popcount(warp.lanes_below()) == lane, __LINE__);
  })[{1, 74}]();
  CHECK(expect.failed_line[0] == 0);
  CHECK(expect.checks[0] >= 7 * 71);
}

TEST_CASE("the lanes of a branch work together") {
  const verdict expect{};
  par::kernel([=] __device__(par::thread t) {
    const par::warp warp = t.warp();
    const bool chosen = warp.lane() % 4 == 0;
    const par::lane_mask lanes = warp.ballot(chosen);
    if (chosen) {
      expect(warp.only(lanes).shuffle_xor(warp.lane(), 4) == (warp.lane() ^ 4), __LINE__);
    } else {
      expect(par::popcount(warp.only(~lanes).ballot(true)) == warp.size() / 4 * 3, __LINE__);
    }
    expect(warp.all(true), __LINE__);
  })[{1, 128}]();
  CHECK(expect.failed_line[0] == 0);
  CHECK(expect.checks[0] == 2 * 128);
}

TEST_CASE("the active lanes of a branch take their places in a list with one atomic") {
  const verdict expect{};
  const par::array<int> taken(1), owners(100);
  par::kernel([=] __device__(par::thread t) {
    const par::warp warp = t.warp();
    if (t.global_idx().x % 3 == 0) {
      const par::lane_mask lanes = warp.active();
      expect((lanes >> warp.lane() & 1) != 0 && warp.only(lanes).ballot(true) == lanes, __LINE__);
      const int leader = par::trailing_zeros(lanes);
      const int first = warp.lane() == leader ? par::atomic_add(taken[0], par::popcount(lanes)) : 0;
      const int place = warp.only(lanes).shuffle(first, leader) + par::popcount(lanes & warp.lanes_below());
      par::atomic_add(owners[place], 1);
    }
    warp.sync();
  })[{3, 100}]();
  CHECK(expect.failed_line[0] == 0);
  CHECK(owners.to_vector() == std::vector(100, 1));
}

TEST_CASE("the simulator splits the active lanes, as a GPU may", "[sim]") {
  const par::array<int> seen(32);
  par::kernel([=] __device__(par::thread t) { seen[t.thread_idx().x] = par::popcount(t.warp().active()); })[{1, 32}]();
  CHECK(par::minimum<int>(seen) > 1);
  CHECK(par::maximum<int>(seen) < 32);
}

TEST_CASE("a warp's sync orders its uses of shared memory") {
  const par::array<int> out(128);
  par::kernel([=] __device__(par::thread t) {
    const auto slots = t.view_of(t.shared<int[128]>());
    const int own = t.thread_idx().x;
    slots[own] = own;
    t.warp().sync();
    out[own] = slots[own ^ 1];
  })[{1, 128}]();
  CHECK((out[0] == 1 && out[127] == 126));
}

}  // namespace warps
