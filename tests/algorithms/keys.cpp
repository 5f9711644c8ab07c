// Algorithms on keys, runs and segments.
#include <cmath>
#include <par/algorithms.hpp>

#include "support/support.hpp"

namespace keys {

using indices = std::vector<par::index_t>;

TEST_CASE("indices_where gives the indices that pass, in order") {
  const auto is_multiple = [] __device__(int i, int of) { return i % of == 0; };
  for (const int n : {0, 1, 32, 1000, on_simulator() ? 65 : 600'001}) {
    for (const int of : {2, 97}) {
      indices wanted;
      for (int i = 0; i < n; i += of) wanted.push_back(i);
      REQUIRE(par::indices_where(n, is_multiple, of).to_vector() == wanted);
    }
  }
  CHECK(par::indices_where(par::range(40, -40, -2), is_multiple, 15).to_vector() == indices{30, 0, -30});
  CHECK_THAT(failure_of([&] { static_cast<void>(par::indices_where(1LL << 32, is_multiple, 2)); }),
             mentions("4294967295"));
}

TEST_CASE("keys make runs and groups") {
  const std::vector<int> key{2, 0, 2, 2, 4, 0}, none;
  CHECK(par::argsort(key).to_vector() == indices{1, 5, 0, 2, 3, 4});
  CHECK((par::unique(key).to_vector() == std::vector{2, 0, 2, 4, 0} && par::unique(none).empty()));
  const auto later = [] __device__(int /*first*/, int second) { return second; };
  const auto [runs, lasts] = par::reduce_by_key(key, std::vector{1, 2, 3, 4, 5, 6}, later);
  CHECK((runs.to_vector() == std::vector{2, 0, 2, 4, 0} && lasts.to_vector() == std::vector{1, 2, 4, 5, 6}));
  CHECK(par::reduce_by_key(none, none, later).values.empty());
  CHECK_THAT(failure_of([&] { static_cast<void>(par::reduce_by_key(key, none, later)); }),
             mentions("6") && mentions("0"));

  const auto [offsets, items] = par::group_by(key, 6);
  CHECK((offsets.to_vector() == indices{0, 2, 2, 5, 5, 6, 6} && items.to_vector() == indices{1, 5, 0, 2, 3, 4}));
  CHECK(par::group_by(none, 2).offsets.to_vector() == indices{0, 0, 0});
  CHECK_THAT(failure_of([&] { static_cast<void>(par::group_by(key, 3)); }), mentions("key 4 of group_by is 4"));
  CHECK_THAT(failure_of([] { static_cast<void>(par::group_by(std::vector{-1}, 3)); }), mentions("is -1"));

  const auto odd = par::group_by(par::array<float>{NAN, 0.0F, -3, -0.0F, NAN});
  CHECK((odd.offsets.to_vector() == indices{0, 1, 3, 5} && odd.items.to_vector() == indices{2, 1, 3, 0, 4}));
  CHECK((odd.keys[0] == -3 && odd.keys[1] == 0 && std::isnan(odd.keys[2])));
}

TEST_CASE("a scan starts afresh on each line or segment") {
  const auto u = par::full<int>(par::ndrange(3, 2), 1);
  par::inclusive_scan(u, par::along(0, u.shape()));
  CHECK(u.to_vector() == std::vector{1, 1, 2, 2, 3, 3});
  par::exclusive_scan(u, par::along(1, u.shape()), 10);
  CHECK(u.to_vector() == std::vector{10, 11, 10, 12, 10, 13});
  CHECK_THAT(failure_of([&] { par::inclusive_scan(u, par::along(0, par::ndrange(4, 2))); }),
             mentions("outside its array"));

  std::vector<int> values{9, 1, 2, 3, 4, 5, 9};
  par::inclusive_scan(values, par::segments(par::array<int>{1, 3, 3, 6}));
  CHECK(values == std::vector{9, 1, 3, 3, 7, 12, 9});
  CHECK_THAT(failure_of([&] { par::inclusive_scan(values, par::segments(par::array<int>{0, 8})); }),
             mentions("outside its array"));
}

}  // namespace keys
