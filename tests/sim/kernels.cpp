// What the simulator reports in a kernel. tests/kernels runs the correct counterparts under the same checks.
#include "support/support.hpp"

namespace kernels {

template <class Body>
std::string report_on(const par::grid& shape, const Body& body) {
  return failure_of<par::kernel_error>([&] { par::kernel{body}[shape](); });
}

TEST_CASE("a race between blocks names both, whatever barriers each has") {
  const auto total = par::array<int>(1).named("total");
  const par::array<int> out(3);
  CHECK_THAT(report_on({{1, 2}, 8},
                       [=](par::thread t) {
                         t.sync();
                         if (t.thread_idx().x == 0) total[0] += 1;
                         t.sync();
                       }),
             mentions("race on element 0 of array \"total\"") && mentions("block (0, 0) writes") &&
                 mentions("block (0, 1) writes") && mentions("kernels.cpp"));
  for (const int writer : {0, 1, 2}) {
    CHECK_THAT(report_on({3, 2},
                         [=](par::thread t) {
                           if (t.global_idx().x == 2 * writer) total[0] += 1;
                           t.sync();
                           if (t.thread_idx().x == 1) out[t.block_idx().x] = total[0];
                         }),
               mentions("race") && mentions("block " + std::to_string(writer) + " writes"));
  }
}

TEST_CASE("handing data on needs the fence as well as the counter") {
  const par::array<int> partial(2), done(1);
  const auto hand_on = [=](bool fenced) {
    done.fill(0);
    return report_on({2, 1}, [=](par::thread t) {
      partial[t.block_idx().x] += 1;
      if (fenced) t.fence();
      if (par::atomic_add(done[0], 1) == 1) PAR_ASSERT(partial[0] == partial[1]);
    });
  };
  CHECK(hand_on(true).empty());
  CHECK_THAT(hand_on(false), mentions("race"));
}

TEST_CASE("between blocks, only a fence of the grid with an atomic after it hands data on") {
  enum how { own_fence, first_threads_fence, block_fence, fence_without_barrier };
  const auto last_block_adds = [](how way) {
    const par::array<int> parts(8), tickets(1), total(1);
    return report_on({4, 2}, [=](par::thread t) {
      parts[t.global_idx().x] = 1;
      if (way == own_fence) t.fence();
      if (way != fence_without_barrier) t.sync();
      if (t.thread_idx().x != 0) return;
      if (way != own_fence) way == block_fence ? t.fence_block() : t.fence();
      if (par::atomic_add(tickets[0], 1) != 3) return;
      for (int k = 0; k < 8; ++k) total[0] += k / 2 == t.block_idx().x ? 0 : parts[k];
    });
  };
  CHECK(last_block_adds(own_fence).empty());
  CHECK(last_block_adds(first_threads_fence).empty());
  CHECK_THAT(last_block_adds(block_fence), mentions("race") && mentions("t.fence()"));
  CHECK_THAT(last_block_adds(fence_without_barrier), mentions("race"));

  const par::array<int> counter(1), x(1);
  for (const int blocks : {1, 8}) {
    CHECK_THAT(report_on({blocks, 32},
                         [=](par::thread t) {
                           par::atomic_add(counter[0], 1);
                           x[0] += 1;
                           t.fence();
                         }),
               mentions("race"));
  }
}

TEST_CASE("the halves of a warp that synchronise apart are not ordered") {
  const par::array<int> out(32);
  const auto read_from = [=](int partner) {
    return report_on({1, 32, 32 * sizeof(int)}, [=](par::thread t) {
      const auto slots = t.dynamic_shared<int>();
      const int lane = t.thread_idx().x;
      slots[lane] = 1;
      t.warp().only(lane < 16 ? 0xFFFF : 0xFFFF0000).sync();
      out[lane] = slots[lane ^ partner];
    });
  };
  CHECK(read_from(8).empty());
  CHECK_THAT(read_from(16), mentions("race"));
}

TEST_CASE("a write races with every reader, whichever came first") {
  const par::array<int> value(1), out(4);
  for (const int writer : {0, 1, 2, 3}) {
    const auto write_after = [=](bool synced) {
      return report_on({1, 4}, [=](par::thread t) {
        out[t.thread_idx().x] = value[0];
        synced ? t.warp().sync() : static_cast<void>(t.warp().shuffle(0, 0));
        if (t.thread_idx().x == writer) value[0] += 1;
      });
    };
    CHECK(write_after(true).empty());
    CHECK_THAT(write_after(false), mentions("race"));
  }
}

TEST_CASE("a race between threads asks for a barrier") {
  const auto values = par::arange<int>(2);
  CHECK_THAT(report_on({1, 2}, [=](par::thread t) { values[t.thread_idx().x] += 1 + values[1 - t.thread_idx().x]; }),
             mentions("thread 0") && mentions("thread 1") && mentions("t.sync()"));
}

TEST_CASE("a warp's sync does not order other warps, and a shuffle orders nothing") {
  const par::array<int> out(128);
  const auto swap_with = [=](int partner, bool synced) {
    return report_on({1, 128, 128 * sizeof(int)}, [=](par::thread t) {
      const auto slots = t.dynamic_shared<int>();
      slots[t.thread_idx().x] = 1;
      synced ? t.warp().sync() : static_cast<void>(t.warp().shuffle(0, 0));
      out[t.thread_idx().x] = slots[t.thread_idx().x ^ partner];
    });
  };
  CHECK(swap_with(1, true).empty());
  CHECK_THAT(swap_with(64, true), mentions("race") && mentions("shared memory"));
  CHECK_THAT(swap_with(1, false), mentions("race"));
}

TEST_CASE("each missing barrier of a reduction is found through a view") {
  const par::array<int> out(2);
  for (const int missing : {0, 32, 4, 1, -1}) {
    const std::string report = report_on({2, 64}, [=](par::thread t) {
      const auto sums = t.view_of(t.shared<int[64]>());
      const int i = t.thread_idx().x;
      sums[i] = 1;
      if (missing != 0) t.sync();
      for (int half = 32; half > 0; half /= 2) {
        if (i < half) sums[i] += sums[i + half];
        if (missing != half) t.sync();
      }
      if (i == 63) out[t.block_idx().x] = sums[0];
    });
    CHECK((report.find("t.sync()") != std::string::npos) == (missing >= 0));
  }
  CHECK(out[1] == 64);
}

TEST_CASE("a plain tile shows two writes, and a read that came too early") {
  const auto out = par::array<float>(32).named("out");
  CHECK_THAT(report_on({1, 32}, [](par::thread t) { t.shared<int>() = t.thread_idx().x; }),
             mentions("race on byte 0 of shared memory") && mentions("t.sync()"));
  CHECK_THAT(report_on({1, 32},
                       [=](par::thread t) {
                         auto& tile = t.shared<float[32]>();
                         tile[t.thread_idx().x] = 1;
                         out[t.thread_idx().x] = 2 * tile[31 - t.thread_idx().x] + 1;
                       }),
             mentions("\"out\" is given a value from shared memory") && mentions("t.sync()"));
}

TEST_CASE("shared memory starts unwritten in every block") {
  const par::array<int> started(1), out(2);
  CHECK_THAT(report_on({2, 1, 4},
                       [=](par::thread t) {
                         const auto slot = t.dynamic_shared<int>();
                         if (par::atomic_add(started[0], 1) == 0) slot[0] = 1;
                         out[t.block_idx().x] = slot[0] / 2;
                       }),
             mentions("element 0 of shared memory is read, but nothing has written it"));
}

TEST_CASE("shared memory has bounds") {
  CHECK_THAT(report_on({1, 4}, [](par::thread t) { t.dynamic_shared<int>()[0] = 1; }),
             mentions("out of bounds for shared memory of size 0"));
  CHECK_THAT(report_on({1, 5}, [](par::thread t) { t.view_of(t.shared<int[2][4]>())(0, t.thread_idx().x) = 1; }),
             mentions("index 4 on axis 1") && mentions("in thread 4 of block 0"));
  for (const int by : {-1, 1}) {
    CHECK_THAT(report_on({1, 32}, [=](par::thread t) { (+t.shared<int[32]>())[t.thread_idx().x + by] = 1; }),
               mentions(by < 0 ? "before the start" : "past the end") && mentions("tile of 128 bytes"));
  }
}

TEST_CASE("a reference to an unwritten element may wait for its value") {
  const auto out = par::empty<int>(4);
  CHECK(report_on({1, 4}, [=](par::thread t) {
          int& own = out[t.thread_idx().x];
          t.sync();
          own = 3;
        }).empty());
  CHECK(out[2] == 3);
}

}  // namespace kernels
