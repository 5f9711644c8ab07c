// Accumulators and appenders. Loops are repeated, so that a GPU's tuner tries each of its plans.
#include <algorithm>

#include "gpu/attempt.hpp"
#include "support/support.hpp"

#include <par/half.hpp>

namespace counters {

int rounds() { return par::current_device().is_gpu() ? 6 : 1; }
int many() { return par::current_device().is_gpu() ? 3'000'017 : on_simulator() ? 3001 : 200'003; }

PAR_FN int key_of(int i, int bins) { return i % 3 == 0 ? 0 : i / 4 % bins; }

TEST_CASE("a table holds its old values plus the sums") {
  for (const int n : {0, 100, many()}) {
    for (const int bins : {1, 3, 256, 4096, 100'000}) {
      CAPTURE(n, bins);
      const auto counts = par::full<int>(bins, 7);
      const par::array<double, 2> halves(2, 3);
      std::vector<int> wanted(bins, 7);
      for (int i = 0; i < n; ++i)
        wanted[key_of(i, bins)] += 3 * rounds(), wanted[bins - 1] -= i % 5 == 0 ? rounds() : 0;
      for (int round = 0; round < rounds(); ++round) {
        par::for_each(
            n,
            [=] __device__(int i, par::accumulator<int> table, par::accumulator<double, 2> other) {
              table[key_of(i, bins)] += 3;
              if (i % 5 == 0) --table[bins - 1];
              other(1, i % 2) += 0.5;
            },
            par::accumulate(counts), par::accumulate(halves));
      }
      REQUIRE(counts.to_vector() == wanted);
      REQUIRE((halves(1, 0) + halves(1, 1) == 0.5 * n * rounds() && halves(1, 2) == 0 && halves(0, 1) == 0));
    }
  }
}

TEST_CASE("a table may be a vector or have gaps, and the loop may be recorded") {
  const auto count = []
      __device__(int y, int x, par::accumulator<float> table) { table[y % 2] += static_cast<float>(x); };
  std::vector<float> vector{1, 2};
  par::for_each(par::ndrange(101, 4), count, par::accumulate(vector));
  CHECK(vector == std::vector<float>{307, 302});
  const par::array<float, 2> u(2, 2);
  par::record([&] { par::for_each(par::ndrange(101, 4), count, par::accumulate(u.column(1))); }).replay(3);
  CHECK(u.to_vector() == std::vector<float>{0, 918, 0, 900});
}

struct add_one {
  template <class T>
  PAR_FN void operator()(int i, par::accumulator<T> table) const {
    ++table[i % 2];
  }
};

TEST_CASE("totals of floats and halves keep growing") {
  const auto floats = par::full<float>(2, 0x1p24F);
  par::for_each(20'000, add_one{}, par::accumulate(floats));
  CHECK(floats[1] == 0x1p24F + 10'000);
  const par::array<par::half> halves(2);
  par::for_each(20'000, add_one{}, par::accumulate(halves));
  CHECK(static_cast<float>(halves[0]) == 10'000);
  const int many = on_simulator() ? 1 << 10 : par::current_device().is_gpu() ? 1 << 26 : 1 << 20;
  floats.fill(0);
  par::for_each(many, add_one{}, par::accumulate(floats));
  CHECK(floats[0] == static_cast<float>(many) / 2);
}

struct add_skewed {
  /// A quarter of the indices go to one bin, and the others each to its own.
  PAR_FN static int bin_of(int i) { return i % 4 == 0 ? 5 : i; }
  template <class T>
  PAR_FN void operator()(int i, par::accumulator<T> totals) const {
    totals[bin_of(i)] += 3;
  }
};

TEMPLATE_TEST_CASE("a table too large for shared memory gets its frequent and its rare bins", "", int, long long, float,
                   double) {
  const int n = on_simulator() ? 400 : 1 << 20;
  const par::array<TestType> totals(n);
  std::vector<TestType> wanted(n);
  for (int i = 0; i < n; ++i) wanted[add_skewed::bin_of(i)] += 3;
  par::for_each(n, add_skewed{}, par::accumulate(totals));
  CHECK(bool(totals.to_vector() == wanted));
}

TEST_CASE("a total of floats may become infinite") {
  const par::array<float> totals(2);
  par::for_each(
      3000, [] __device__(int i, par::accumulator<float> sums) { sums[i % 2] += i == 8 ? INFINITY : 0.5F; },
      par::accumulate(totals));
  CHECK(totals.to_vector() == std::vector{INFINITY, 750.0F});
}

TEST_CASE("one push_back from the host moves one item", "[device]") {
  const par::append_buffer<int> queue(1 << 22);
  for (int search = 0; search < 2; ++search) {
    const auto moved = transfers_of([&] {
      queue.clear();
      queue.push_back(7 + search);
      CHECK(par::sum<int>(queue.items()) == 7 + search);
    });
    CHECK(moved.bytes_to_device + moved.bytes_to_host < 1000);
  }
}

TEST_CASE("a float that every index adds to gives each a different value from before") {
  const par::array<float> total(1), before(1000);
  par::for_each(1000, [=] __device__(int i) { before[i] = par::atomic_add(total[0], 2); });
  std::vector<float> seen = before.to_vector();
  std::ranges::sort(seen);
  CHECK(total[0] == 2000);
  for (int k = 0; k < 1000; ++k) REQUIRE(seen[k] == static_cast<float>(2 * k));
}

TEST_CASE("an appender loses no item, and a full buffer keeps what it has") {
  const auto repeat = [] __device__(int i, par::appender<int> out) {
    for (int k = 0; k < i % 3; ++k) out.push_back(i);
  };
  for (const int n : {5, many()}) {
    std::vector<int> wanted;
    for (int i = 0; i < n; ++i) wanted.insert(wanted.end(), i % 3, i);
    const par::append_buffer<int> found(wanted.size() + 2);
    for (int round = 0; round < rounds(); ++round) {
      found.clear();
      par::for_each(n, repeat, par::append_to(found));
      std::vector<int> items = found.items().to_vector();
      std::ranges::sort(items);
      REQUIRE(items == wanted);
    }
    const std::vector<int> before = found.items().to_vector();
    CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(n, repeat, par::append_to(found)); }),
               mentions("is full") && mentions("counters.cpp"));
    CHECK(found.size() == found.capacity());
    CHECK(found.items().slice(0, std::ssize(before)).to_vector() == before);
  }
}

#if !PAR_DETAIL_GPU_COMPILER
#ifdef __NVCC__
TEST_CASE("a sum that appends takes the fast path", "[gpu]") {
  const par::array<const int> keys = par::full<int>(many(), 1);
  const par::append_buffer<int> kept(many());
  const auto keep = [=] PAR_FN(int i, par::appender<int> out) {
    const int own = keys[i];
    if (own < 2) out.push_back(i);
    return own;
  };
  CHECK(par::sum<std::int64_t>(many(), keep, par::append_to(kept)) == many());
  CHECK(par::detail::gpu::last_proof_used == par::detail::proof::regular);
}
#endif

TEST_CASE("the simulator names a bin out of bounds, and a table that is read meanwhile", "[sim]") {
  const auto table = par::array<int>(4).named("table");
  const auto report = [&](const auto& body) {
    return failure_of([&] { par::for_each(5, body, par::accumulate(table)); });
  };
  CHECK_THAT(report([](int i, par::accumulator<int> counts) { ++counts[i]; }),
             mentions("out of bounds") && mentions("index 4"));
  CHECK_THAT(report([=](int, par::accumulator<int> counts) { counts[0] += table[0] + 1; }),
             mentions("in another way too"));
}
#endif

}  // namespace counters
