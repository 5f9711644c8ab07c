// Shared memory, barriers and fences.
#include <stdexcept>

#include "support/support.hpp"

namespace barriers {

TEST_CASE("each block has tiles of its own") {
  for (const int threads : {1, 33, 1024}) {
    const auto values = par::arange<int>(3 * threads);
    par::kernel([=] __device__(par::thread t) {
      auto &first = t.shared<int[1024]>(), &second = t.shared<int[1024], 1>();
      const int own = t.thread_idx().x, opposite = threads - 1 - own;
      first[own] = values[t.global_idx().x];
      second[own] = t.block_idx().x;
      t.sync();
      values[t.global_idx().x] = first[opposite] - second[opposite] * threads;
    })[{3, threads}]();
    int wrong = 0;
    for (int i = 0; i < values.size(); ++i) wrong += values[i] != threads - 1 - i % threads;
    CHECK(wrong == 0);
  }
}

TEST_CASE("a tile is indexed through a view") {
  const auto square = par::arange<float>(64).reshape(8, 8);
  par::kernel([=] __device__(par::thread t) {
    const auto tile = t.view_of(t.shared<float[8][9]>());
    const int x = t.thread_idx().x, y = t.thread_idx().y;
    tile(y, x) = square(y, x);
    t.sync();
    square(y, x) = tile.column(y)[x];
  })[{1, {8, 8}}]();
  CHECK(square.row(1).to_vector() == std::vector<float>{1, 9, 17, 25, 33, 41, 49, 57});
}

TEST_CASE("dynamic shared memory goes past 48 KiB, beside a tile") {
  const int count = 15'000;
  const par::array<double> out(2);
  par::kernel([=] __device__(par::thread t) {
    double* const scale = t.dynamic_shared<double>();
    const auto items = t.dynamic_shared<int>(sizeof(double));
    int& total = t.shared<int>();
    if (t.thread_idx().x == 0) *scale = 0.5, total = 0;
    for (int i = t.thread_idx().x; i < items.size(); i += t.block_dim().x) items[i] = i;
    t.sync();
    for (int i = t.thread_idx().x; i < items.size(); i += t.block_dim().x) par::atomic_add(total, items[count - 1 - i]);
    t.sync();
    if (t.thread_idx().x == 0) out[t.block_idx().x] = *scale * total;
  })[{2, 64, sizeof(double) + count * sizeof(int)}]();
  CHECK(out.to_vector() == std::vector<double>(2, 0.25 * count * (count - 1)));
}

TEST_CASE("barriers count their votes") {
  const par::array<int> right(1);
  par::kernel([=] __device__(par::thread t) {
    const int i = t.thread_idx().x;
    const int thirds = t.sync_count(i % 3 == 0);
    const bool all = t.sync_and(i < 100), not_all = t.sync_and(i != 70);
    const bool some = t.sync_or(i == 99), none = t.sync_or(i < 0);
    par::atomic_add(right[0], thirds == 34 && all && !not_all && some && !none);
  })[{2, 100}]();
  CHECK(right[0] == 200);
}

TEST_CASE("a barrier orders a block's uses of an array") {
  const auto values = par::full<int>(128, 1);
  par::kernel([=] __device__(par::thread t) {
    const auto own = values.slice(t.block_idx().x * 64, t.block_idx().x * 64 + 64);
    const int i = t.thread_idx().x;
    for (int by = 1; by < 64; by *= 2) {
      const int below = i >= by ? own[i - by] : 0;
      t.sync();
      own[i] += below;
      t.sync();
    }
  })[{2, 64}]();
  CHECK((values[0] == 1 && values[63] == 64 && values[64] == 1 && values[100] == 37));
}

TEST_CASE("a fence and a counter hand results to the last block") {
  const int blocks = 50;
  const par::array<int> partial(blocks), done(1), total(1);
  const auto add_up = par::kernel([=] __device__(par::thread t) {
    bool is_last = false;
    if (t.thread_idx().x == 0) {
      partial[t.block_idx().x] = 1 + t.block_idx().x;
      t.fence();
      is_last = par::atomic_add(done[0], 1) == blocks - 1;
      t.fence();
    }
    if (!t.sync_or(is_last)) return;
    if (t.thread_idx().x < blocks) par::atomic_add(total[0], partial[t.thread_idx().x]);
    if (t.thread_idx().x == 1) done[0] = 0;
  });
  add_up[{blocks, 64}]();
  add_up[{blocks, 64}]();
  CHECK(total[0] == blocks * (blocks + 1));
}

TEST_CASE("a cooperative kernel waits for its whole grid") {
  const int count = 500, rounds = 5;
  const auto values = par::arange<int>(count), spare = par::empty<int>(count);
  const auto rotate = par::cooperative_kernel([=] __device__(par::thread t) {
    for (int round = 0; round < rounds; ++round) {
      for (const auto i : t.grid_stride(count)) spare[i] = values[(i + 77) % count];
      t.sync_grid();
      for (const auto i : t.grid_stride(count)) values[i] = spare[i];
      t.sync_grid();
    }
  });
  rotate[{5, 32}]();
  rotate.for_all(count)();
  par::record([&] { rotate[{1, 7}](); }).replay(2);
  std::vector<int> wanted(count);
  for (int i = 0; i < count; ++i) wanted[i] = (i + 4 * rounds * 77) % count;
  CHECK(values.to_vector() == wanted);
  CHECK_THROWS_WITH((rotate[{1'000'000, 256}]()), mentions("1000000 blocks at once") && mentions("for_all"));
}

TEST_CASE("a cooperative kernel gets no more blocks than can run at once", "[gpu]") {
  const par::array<int> arrived(1), early(1);
  par::cooperative_kernel([=] __device__(par::thread t) {
    par::atomic_add(arrived[0], 1);
    t.sync_grid();
    par::atomic_add(early[0], par::atomic_load(arrived[0]) != t.global_dim().x);
  }).for_all(1 << 30)();
  CHECK(arrived[0] >= 256 * par::current_device().multiprocessors());
  CHECK(early[0] == 0);
}

TEST_CASE("sync_grid in an ordinary kernel is an error") {
  const auto waits = par::kernel([] __device__(par::thread t) { t.sync_grid(); });
  CHECK_THAT(failure_of<par::kernel_error>([&] { waits[{2, 32}](); }), mentions("par::cooperative_kernel"));
}

// On a GPU these would hang, or are undefined.
#if !PAR_DETAIL_GPU_COMPILER

TEST_CASE("a lock with fences guards plain updates", "[host]") {
  const par::array<int> lock(1), count(1);
  par::kernel([=](par::thread t) {
    while (par::atomic_cas(lock[0], 0, 1) != 0) {
    }
    t.fence_system();
    count[0] += 1;
    t.fence_block();
    t.fence();
    par::atomic_store(lock[0], 0);
  })[{7, 9}]();
  CHECK(count[0] == 63);
}

TEST_CASE("threads that disagree on a barrier are named", "[host]") {
  const auto failure_in = [](const auto& kernel) { return failure_of<par::kernel_error>([&] { kernel[{2, 64}](); }); };
  CHECK_THAT(failure_in(par::kernel([](par::thread t) {
               if (t.thread_idx().x != 40) t.sync();
             })),
             mentions("thread 0 waits at the sync at") && mentions("thread 40 has returned") && mentions("in block"));
  const auto two_barriers = par::kernel([](par::thread t) {
    if (t.thread_idx().x == 9) return t.sync();
    t.sync();
  });
  CHECK_THAT(failure_in(two_barriers),
             mentions("thread 0 waits at the sync") && mentions("thread 9 waits at the sync"));
  CHECK_THAT(failure_in(par::kernel([](par::thread t) {
               if (t.thread_idx().x != 3) t.warp().shuffle(1, 0);
               t.sync();
             })),
             mentions("waits at the shuffle") && mentions("thread 3 waits at the sync") && mentions("only(lanes)"));
  CHECK_THAT(failure_in(par::kernel([](par::thread t) { t.warp().only(~par::lane_mask{4}).sync(); })),
             mentions("lane 2 makes the call"));
  CHECK_THAT(failure_in(par::cooperative_kernel([](par::thread t) {
               if (t.block_idx().x == 1) t.sync_grid();
             })),
             mentions("block 1 waits at the sync_grid") && mentions("block 0 has returned"));
}

struct counts_its_end {
  par::array<int> balance;
  explicit counts_its_end(const par::array<int>& of) : balance(of) { par::atomic_add(balance[0], 1); }
  ~counts_its_end() { par::atomic_sub(balance[0], 1); }
};

TEST_CASE("a thread that fails releases the threads that wait for it", "[host]") {
  const par::array<int> balance(1);
  const auto fails = [=](par::thread t) {
    const counts_its_end local(balance);
    t.sync();
    if (t.global_idx().x == 70) throw std::range_error("the body's own");
    t.sync();
  };
  CHECK(failure_of<std::range_error>([&] { par::kernel{fails}[{3, 64}](); }) == "the body's own");
  CHECK(balance[0] == 0);
  const auto fails_before_grid = [=](par::thread t) {
    const counts_its_end local(balance);
    PAR_ASSERT(t.global_idx().x != 70);
    t.sync_grid();
  };
  CHECK_THAT(failure_of([&] { par::cooperative_kernel{fails_before_grid}[{3, 64}](); }), mentions("6 of block 1"));
  CHECK(balance[0] == 0);
}

TEST_CASE("shared memory that a GPU would not give is refused", "[host]") {
  const auto two_tiles = par::kernel([](par::thread t) {
    t.shared<char[30'000], 0>();
    t.shared<char[30'000], 1>();
  });
  CHECK_THAT(failure_of([&] { two_tiles[{1, 1}](); }), mentions("60000") && mentions("49152"));
  const auto starts_at = par::kernel([](par::thread t, int byte) { t.dynamic_shared<double>(byte); });
  for (const int byte : {-8, 4, 72}) {
    CHECK_THAT(failure_of([&] { starts_at[{1, 1, 64}](byte); }), mentions("multiple of 8 from 0 to 64"));
  }
}

#endif

}  // namespace barriers
