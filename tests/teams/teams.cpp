// Inner loops, scratch, and the simulator's checks of their rules.
#include "sim/shuffle.hpp"
#include "support/support.hpp"
#include "support/trees.hpp"

#include <utility>

namespace teams {

using trees::affine;

/// Calls `check` for each size that a team can have on this device, and then with the tuner's choice.
template <class Check>
void for_each_team_size(const Check& check) {
  for (unsigned size = par::current_device().is_gpu() ? 1024 : 0;; size /= 2) {
    CAPTURE(size);
    par::detail::forced_team_size = size;
    check();
    if (size == 0) return;
  }
}

TEST_CASE("every plan that the tuner tries on a large table gives the same rows", "[gpu]") {
  constexpr int rows = 40'003, width = 132;
  const par::array<int, 2> from(rows, width), to(rows, width);
  par::for_each(from.shape(), [=] __device__(int y, int x) { from(y, x) = y + x; });
  for (int launch = 0; launch < 40; ++launch) {
    par::for_each(par::teams(rows), [=] __device__(par::team t, int y) {
      const int total = t.sum<int>(width, [=](int x) { return from(y, x); });
      t.for_each(width, [&](int x) { to(y, x) = total - from(y, x) + launch; });
    });
    REQUIRE(par::all_of(to.shape(), [=] __device__(int y, int x) {
      return to(y, x) == (width - 1) * y + width * (width - 1) / 2 - x + launch;
    }));
  }
}

struct row_results {
  float sum;
  affine chain;
  par::indexed<float> best;
  par::index_t positive;
};

TEST_CASE("no result depends on the team's size, and a sum has the bits of par::sum") {
  const std::vector<int> all_lengths{0, 1, 2, 3, 4, 5, 7, 31, 128, 129, 511, 512, 515, 2050, 17'001};
  for (const int rows : {3, 15}) {
    const par::array<int> lengths(std::vector(all_lengths.end() - rows, all_lengths.end()));
    const par::array<row_results> out(rows);
    for_each_team_size([&] {
      out.fill({});
      par::for_each(par::teams(rows), [=] __device__(par::team t, int y) {
        const int n = lengths[y];
        const auto value = [=](int x) { return trees::uneven(x); };
        out[y] = {t.sum<float>(n, value),
                  t.reduce(n, affine{1, 0}, trees::compose{}, [](int x) { return trees::step_at(x); }),
                  t.argmax<float>(n, value), t.count_if(par::range(1, n, 2), [=](int x) { return value(x) > 0; })};
      });
      for (int y = 0; y < rows; ++y) {
        const int n = lengths[y];
        par::index_t best = -1, positive = 0;
        for (int x = 0; x < n; ++x) {
          if (best < 0 || trees::uneven(x) > trees::uneven(best)) best = x;
          positive += x % 2 == 1 && trees::uneven(x) > 0 ? 1 : 0;
        }
        CAPTURE(n);
        REQUIRE((out[y].sum == trees::pairwise(0, n) && out[y].chain == trees::composed(0, n)));
        REQUIRE((out[y].best.index == best && out[y].positive == positive));
      }
    });
  }
}

TEST_CASE("a team sees what its inner loops wrote, in arrays and in scratch") {
  for (const int width : {64, 333}) {
    const par::array<int, 2> staged(40, width);
    const par::array<int> wrong(40), tickets(1), own(40);
    for_each_team_size([&] {
      staged.fill(-1), tickets.fill(0), wrong.fill(1);
      par::for_each(
          par::teams(par::ndrange(5, 8)),
          [=] __device__(par::team t, int i, int j, par::view<char> small, par::view<double> large) {
            const int y = i * 8 + j, ticket = t.once([=] { return par::atomic_add(tickets[0], 1); });
            t.for_each(width, [=](int x) { staged(y, x) = x + ticket; });
            t.for_each(width, [=](int x) { large[x] = staged(y, width - 1 - x); });
            t.for_each(par::ndrange(1, 3), [=](int /*row*/, int k) { small[k] = static_cast<char>(y + k); });
            const int most = t.maximum<int>(width, [=](int x) { return large[width - 1 - x] != x + ticket ? 1 : 0; });
            wrong[y] = most + (small[2] != y + 2 ? 1 : 0);
            t.once([=] { own[ticket] += 1; });
          },
          par::scratch<char>(3), par::scratch<double>(width));
      REQUIRE((wrong.to_vector() == std::vector<int>(40) && tickets[0] == 40));
    });
    CHECK(own.to_vector() == std::vector<int>(40, own[0]));
  }
}

TEST_CASE("scratch grows with the threads in flight, and what cannot fit is named") {
  const int n = on_simulator() ? 300 : 100'000;
  const par::array<int> out(n);
  const auto body = [=] __device__(int i, par::view<int> own) {
    own[0] = i, own[own.size() - 1] = 2;
    out[i] = own[0] * own[own.size() - 1];
  };
  // All of them together would take 400 GB.
  const par::graph recorded = par::record(
      [&] { par::for_each(n, body, par::scratch<int>(on_simulator() ? 100 : 1 << 20, par::uninitialized)); });
  recorded.replay(2);
  CHECK((out[1] == 2 && out[n - 1] == 2 * (n - 1)));
  CHECK_THAT(
      failure_of<par::out_of_memory>([&] { par::for_each(n, body, par::scratch<int>(1LL << 50, par::uninitialized)); }),
      mentions("of scratch") && mentions("teams.cpp"));
  CHECK_THAT(failure_of([] { static_cast<void>(par::scratch<int>(-3)); }), mentions("-3 elements"));
}

struct tally {
  int count = 10;
};

TEST_CASE("scratch starts as T{} for each index") {
  const int n = on_simulator() ? 20 : 3000;
  const par::array<int> out(n);
  par::for_each(
      n,
      [=] __device__(int i, par::view<int> zeros, par::view<tally> tens) { out[i] = ++zeros[i % 5] + ++tens[1].count; },
      par::scratch<int>(5), par::scratch<tally>(2));
  CHECK(out.to_vector() == std::vector<int>(n, 12));
  for_each_team_size([&] {
    par::for_each(
        par::teams(n),
        [=] __device__(par::team t, int y, par::view<int> own) {
          t.for_each(own.size(), [=](int x) { own[x] += 1; });
          out[y] = t.sum<int>(own.size(), [=](int x) { return own[own.size() - 1 - x]; });
        },
        par::scratch<int>(77));
    REQUIRE(out.to_vector() == std::vector<int>(n, 77));
  });
}

/// A call that stays one, so that the atomic cannot tell at compile time which kernel it is in.
PAR_FN PAR_DETAIL_OUT_OF_LINE inline std::int64_t take_ticket(std::int64_t& next) { return par::atomic_add(next, 1); }

TEST_CASE("between inner loops an atomic acts once for the team, and every member gets its result") {
  constexpr int rows = 70, width = 100;
  constexpr std::int64_t first = std::int64_t{1} << 40;
  const par::array<std::int64_t> next(1);
  const par::array<int> per_row(rows), per_item(1), owners(rows), table(2);
  const par::array<par::index_t> disagree(rows);
  const par::array<float> weight(1);
  const par::append_buffer<int> list(rows);
  for_each_team_size([&] {
    next.fill(first), per_item.fill(0), owners.fill(0), table.fill(0), weight.fill(0), list.clear();
    par::for_each(
        par::teams(rows),
        [=] __device__(par::team t, int y, par::accumulator<int> counts) {
          per_row[y] = 5;
          const int before = par::atomic_add(per_row[y], 1);
          const std::int64_t ticket = take_ticket(next[0]);
          t.for_each(width, [=](int) { par::atomic_add(per_item[0], 1); });
          const int swapped = par::atomic_cas(owners[ticket - first], 0, y + 1);
          disagree[y] =
              t.count_if(width, [=](int) { return before != 5 || swapped != 0 || owners[ticket - first] != y + 1; });
          par::atomic_add(weight[0], 0.5F);
          list.push_back(y);
          ++counts[y % 2];
        },
        par::accumulate(table));
    REQUIRE((next[0] == first + rows && per_item[0] == rows * width && weight[0] == rows / 2.0F));
    REQUIRE((per_row.to_vector() == std::vector<int>(rows, 6) && par::sum<int>(disagree) == 0));
    REQUIRE((list.size() == rows && par::sum<int>(list.items()) == rows * (rows - 1) / 2 && table[1] == rows / 2));
  });
  par::for_each(1000, [=] __device__(int) { take_ticket(next[0]); });
  CHECK(next[0] == first + rows + 1000);
}

TEST_CASE("a check in an inner loop names the team's index") {
  const par::array<int> out(3);
  for_each_team_size([&] {
    const auto body = [=] __device__(par::team t, int y) {
      out[y] = t.sum<int>(5000, [=](int x) {
        PAR_ASSERT(y != 2 || x != 4321, "unlucky");
        return x;
      });
      par::atomic_add(out[y], 1);
    };
    CHECK_THAT(report_on_loop(par::teams(3), body), mentions("unlucky") && mentions("index 2 of the loop"));
  });
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("the simulator names a team that breaks a rule", "[sim]") {
  const auto a = par::arange<int>(4).named("a");
  const par::teams four(4);
  CHECK_THAT(report_on_loop(four, [=](par::team, int y) { a[y] += y == 2 ? 1 : 0; }),
             mentions("different values in element 2 of array \"a\"") && mentions("t.once") && mentions("index 2"));
#if !defined(__clang__) && !PAR_DETAIL_GPU_COMPILER
  const par::array<row_results> rows(4);
  CHECK_THAT(report_on_loop(four, [=](par::team, int y) { rows[y].positive += 1; }), mentions("different values"));
#endif
#ifndef __SANITIZE_ADDRESS__  // which may keep locals off the stack
  CHECK_THAT(report_on_loop(four,
                            [=](par::team t, int y) {
                              int local = 0;
                              t.for_each(3, [&](int) { ++local; });
                              a[y] = local;
                            }),
             mentions("changes a local variable through [&]") && mentions("t.sum"));
#endif
  CHECK_THAT(report_on_loop(four, [=](par::team t, int y) { t.for_each(std::exchange(a[y], 9), [](int) {}); }),
             mentions("go different ways") && mentions("9 indices"));
  CHECK_THAT(report_on_loop(four, [=](par::team t, int y) { t.for_each(2, [=](int x) { a[y] += x + 1; }); }),
             mentions("a race") && mentions("inner index 0") && mentions("inner index 1") && mentions("t.sum"));
  CHECK_THAT(report_on_loop(four, [=](par::team t, int y) { t.once([=] { a[0] += y + 1; }); }),
             mentions("no fixed order"));
  CHECK_THAT(report_on_loop(four, [](par::team t, int) { t.for_each(2, [=](int) { t.for_each(2, [](int) {}); }); }),
             mentions("inside another"));
  CHECK_THAT(report_on_loop(four, [](par::team t, int) { t.for_each(300, [](unsigned char) {}); }),
             mentions("reaches index 299"));

  const auto with_scratch = [](const auto& body) {
    return failure_of([&] { par::for_each(4, body, par::scratch<int>(2, par::uninitialized)); });
  };
  CHECK_THAT(with_scratch([=](int i, par::view<int> own) { i == 3 ? a[i] = own[1] : own[1] = 5; }),
             mentions("scratch starts without values") && mentions("index 3"));
  CHECK_THAT(with_scratch([](int i, par::view<int> own) { own[i] = 0; }),
             mentions("out of bounds") && mentions("scratch"));
}

TEST_CASE("the simulator names updates that each member starts afresh", "[sim]") {
  const par::array<int> out(2), seen(2);
  const par::teams two(2);
  CHECK_THAT(report_on_loop(two,
                            [=](par::team, int y) {
                              out[y] = 0;
                              for (int x = 0; x < 5; ++x) out[y] += x;
                            }),
             mentions("different values"));
  const auto prefix_sum = [](par::team, int, par::view<int> own) {
    for (int k = 0; k < 4; ++k) own[k] = 1;
    for (int k = 1; k < 4; ++k) own[k] += own[k - 1];
  };
  CHECK_THAT(failure_of([&] { par::for_each(two, prefix_sum, par::scratch<int>(4)); }), mentions("of scratch"));
#ifndef _WIN32
  out.fill(7);
  CHECK_THAT(report_on_loop(two,
                            [=](par::team t, int y) {
                              const int old = out[y];
                              out[y] = 0;
                              t.once([=] { seen[y] = old; });
                            }),
             mentions("bring different values"));
#endif
  CHECK(report_on_loop(two, [=](par::team t, int y) {
          const int base = 3;
          out[y] = 0;
          out[y] = t.sum<int>(4, [&](int x) { return base + x; });
          if (seen[y] != 5) seen[y] = 5;
          t.once([&] { seen[y] += out[y]; });
        }).empty());
  CHECK(seen.to_vector() == std::vector{23, 23});
}

TEST_CASE("the simulator finds a race between any two inner indices", "[sim]") {
  constexpr int count = 1100;
  const par::array<int> total(1);
  // The checker has 1023 threads, so the indices whose turns lie that far apart share one.
  const par::detail::sim::shuffle order(count, 0);
  const par::index_t first = order[0];
  for (const int turn : {1, 1022, 1023, 1024}) {
    const par::index_t other = order[turn];
    const auto body = [=](par::team t, int) {
      t.for_each(count, [=](int x) { x == first || x == other ? total[0] += 1 : 0; });
    };
    REQUIRE_THAT(report_on_loop(par::teams(1), body), mentions("a race"));
  }
}
#endif

}  // namespace teams
