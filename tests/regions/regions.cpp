// Regions and nowait.
#include <stdexcept>
#include <thread>

#include "regions/grids.hpp"
#include "support/trees.hpp"

namespace regions {

using trees::affine;

struct results {
  float sum;
  affine chain;
  par::indexed<float> best;
  par::index_t positive;
};

TEST_CASE("a region's reductions have the bits of par's own, on every grid") {
  const int longest = par::current_device().is_gpu() ? 9'000'001 : on_simulator() ? 1500 : 200'001;
  for (const int n : {0, 1, 31, 33, 128, 1025, longest / 60, longest}) {
    CAPTURE(n);
    const auto value = [] __device__(int i) { return trees::uneven(i); };
    const float sum = trees::pairwise(0, n);
    const affine chain = trees::composed(0, n);
    const par::index_t best = par::argmax<float>(n, value).index;
    const par::index_t positive = par::count_if(n, [=] __device__(int i) { return value(i) > 0; });
    for_each_region_grid([&] {
      const auto found = par::region<results>([=] __device__(par::team all) {
        return results{all.sum<float>(n, value),
                       all.reduce(n, affine{1, 0}, trees::compose{}, [](int i) { return trees::step_at(i); }),
                       all.argmax<float>(n, value),
                       all.count_if(par::ndrange(1, n), [=](int, int i) { return value(i) > 0; })};
      });
      REQUIRE((found.sum == sum && found.chain == chain && found.best.index == best && found.positive == positive));
    });
  }
}

int long_loop() { return par::current_device().is_gpu() ? 1'200'003 : on_simulator() ? 300 : 50'003; }

TEST_CASE("each loop of a region sees what earlier ones wrote, and a nowait index what its own did") {
  for (const int n : {5, 4099 % long_loop(), long_loop()}) {
    const par::array<int> a(n), b(n), c(n);
    for_each_region_grid([&] {
      const par::index_t wrong = par::region<par::index_t>([=] __device__(par::team all) {
        par::index_t count = 0;
        for (int step = 0; step < 6; ++step) {
          all.for_each(par::nowait(n), [=](int i) { a[i] = i + step; });
          all.for_each(par::nowait(n), [=](par::index_t i) { b[i] = 2 * a[i]; });
          all.for_each(par::range(0, n), [=](int i) { b[i] += 1; });
          all.for_each(par::nowait(n), [=](int i) { c[i] = b[n - 1 - i]; });
          count += all.count_if(n, [=](int i) { return c[i] != 2 * (n - 1 - i + step) + 1; });
        }
        return count;
      });
      REQUIRE(wrong == 0);
    });
  }
}

TEST_CASE("any team takes nowait") {
  const par::array<int, 2> u(9, 70);
  par::for_each(par::teams(9), [=] __device__(par::team t, int y) {
    t.for_each(par::nowait(70), [=](int x) { u(y, x) = x; });
    t.for_each(par::nowait(70), [=](int x) { u(y, x) += y; });
  });
  CHECK(par::sum<int>(u) == 9 * 69 * 35 + 70 * 36);
}

struct counter {
  par::vector<int> values;
  par::vector<int> limits{3};
};

TEST_CASE("the code between a region's loops reads an element before the next loop overwrites it") {
  const int n = long_loop();
  const par::array<int> a(n);
  const par::array<const int> limits{3};
  counter object{par::vector<int>(n)};
  const auto expect = [&](const auto& values, bool waits_on_gpu) {
    // Each step adds the first element, and 1.
    REQUIRE(par::sum<long>(values) == 7L * n);
#if defined(__NVCC__)
    REQUIRE(par::detail::last_region_waited_before_loops == waits_on_gpu);
#endif
    static_cast<void>(waits_on_gpu);
  };
  for_each_region_grid([&] {
    a.fill(0);
    par::region([=] __device__(par::team all) {
      const int& held = a[0];
      for (int step = 0; step < 3; ++step) all.for_each(n, [=, first = held](int i) { a[i] += first + 1; });
    });
    expect(a, true);

    object.values.assign(n, 0);
    par::region(
        [=] __device__(par::team all, counter & own) {
          for (int step = 0; step < 3; ++step)
            all.for_each(n, [&own, first = own.values[0]](int i) { own.values[i] += first + 1; });
        },
        std::ref(object));
    expect(object.values, true);

    // These two read only what no loop can write, and so need no second barrier.
    a.fill(0);
    par::region([=] __device__(par::team all) {
      for (int step = 0; step < limits[0]; ++step) all.for_each(a.size(), [=](int i) { a[i] += 1 << step; });
    });
    expect(a, false);

    object.values.assign(n, 0);
    par::region(
        [] __device__(par::team all, counter & own) {
          for (int step = 0; step < std::as_const(own).limits[0]; ++step)
            all.for_each(own.values.size(), [&own, step](int i) { own.values[i] += 1 << step; });
        },
        std::ref(object));
    expect(object.values, false);
  });
}

TEST_CASE("between a region's loops an atomic acts once, and the team has one scratch") {
  const int n = long_loop();
  const par::array<int> tickets(1), items(1);
  for_each_region_grid([&] {
    tickets.fill(40), items.fill(0);
    const par::index_t wrong = par::region<par::index_t>(
        [=] __device__(par::team all, par::view<int> shared) {
          const int ticket = par::atomic_add(tickets[0], 1);
          all.for_each(par::nowait(n), [=](int i) { shared[i] += ticket + i, par::atomic_add(items[0], 1); });
          const int next = par::atomic_add(tickets[0], 1);
          all.for_each(0, [](int) {});
          const int last = all.once([=] { return tickets[0]++; });
          return all.count_if(n, [=](int i) { return shared[n - 1 - i] != 39 + n - i || next != 41 || last != 42; });
        },
        par::scratch<int>(n));
    REQUIRE((wrong == 0 && tickets[0] == 43 && items[0] == n));
  });
}

/// Only the failing index could end the region's loop.
struct waits_for_failed_index {
  par::array<int> done;
  int failing;

  PAR_FN int operator()(par::team all) const {
    int steps = 0;
    for (; steps < 2000 && all.count_if(done.size(), [*this](int i) { return done[i] == 0; }) > 0; ++steps) {
      all.for_each(done.size(), [*this](int i) {
        PAR_ASSERT(i != failing, "unlucky");
        done[i] = 1;
      });
    }
    return steps;
  }
};

TEST_CASE("a failed check ends a region, and the next one runs") {
  const int n = long_loop();
  for_each_region_grid([&] {
    for (const int failing : {0, n - 1}) {
      const waits_for_failed_index body{par::array<int>(n), failing};
      REQUIRE_THAT(failure_of<par::kernel_error>([&] { par::region<int>(body); }),
                   mentions("unlucky") && mentions("regions.cpp"));
    }
    REQUIRE(par::region<int>(waits_for_failed_index{par::array<int>(n), -1}) == 1);
  });
}

TEST_CASE("threads run regions at once") {
  const int n = long_loop();
  std::vector<int> steps(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(steps.size());
    for (int& own : steps) {
      threads.emplace_back([&own, n] {
        for (int run = 0; run < 20; ++run) own += par::region<int>(waits_for_failed_index{par::array<int>(n), -1});
      });
    }
  }
  CHECK(steps == std::vector{20, 20, 20});
}

TEST_CASE("a recording takes a region, but not its result") {
  const waits_for_failed_index body{par::array<int>(9), -1};
  par::record([&] { par::region(body); }).replay(200);
  CHECK(par::sum<int>(body.done) == 9);
  CHECK_THAT(failure_of([&] { static_cast<void>(par::record([&] { par::region<int>(body); })); }),
             mentions("the result of the region") && mentions("par::record"));
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("an exception leaves a region", "[host]") {
  const auto body = [](par::team all) {
    for (;;) all.for_each(100'000, [](int i) { i == 77'777 ? throw std::range_error("too far") : 0; });
  };
  CHECK(failure_of<std::range_error>([&] { par::region(body); }) == "too far");
}

TEST_CASE("a region inside a body runs on that thread, and the simulator refuses it", "[host]") {
  const par::array<int> out(50);
  const std::string failure = report_on_loop(50, [=](int i) {
    out[i] = par::region<int>([=](par::team all) { return all.sum<int>(i, [](int) { return 2; }); });
  });
  if (on_simulator()) CHECK_THAT(failure, mentions("inside another loop's body"));
  if (!on_simulator()) CHECK((failure.empty() && out[49] == 98));
}

TEST_CASE("the simulator names a nowait loop whose results are used too early", "[sim]") {
  constexpr int n = 1100;
  const auto a = par::array<int>(n).named("a"), b = par::array<int>(n);
  const auto report = [&](const auto& after) {
    a.fill(0);
    return failure_of<par::kernel_error>([&] {
      par::region([=](par::team all) {
        all.for_each(par::nowait(n), [=](int i) { a[i] = i + 1 + b[n - 1 - i] * 0; });
        after(all);
      });
    });
  };
  const auto is_named = mentions("Remove that nowait");
  CHECK_THAT(report([=](par::team all) { all.for_each(n, [=](int i) { PAR_ASSERT(a[i / 2] > 0); }); }),
             mentions("\"a\": an index of a nowait loop writes it"));
  CHECK_THAT(report([=](par::team all) { all.for_each(n - 1, [=](int i) { a[i] += 1; }); }), is_named);
  CHECK_THAT(report([=](par::team all) { all.for_each(n, [=](int i) { b[i] += 1; }); }), is_named);
  CHECK_THAT(report([=](par::team) { PAR_ASSERT(a[5] > 0); }), mentions("the code after it uses it"));
  CHECK(report([=](par::team all) { all.for_each(n, [=](int i) { a[i] += 1; }), a[0] = a[5]; }).empty());
}

TEST_CASE("the simulator names members of a region that take different loops", "[sim]") {
  const par::array<int> a(1);
  const auto body = [=](par::team all) { all.for_each(std::exchange(a[0], 9), [](int) {}); };
  CHECK_THAT(failure_of([&] { par::region(body); }), mentions("go different ways") && mentions("regions.cpp"));
}
#endif

}  // namespace regions
