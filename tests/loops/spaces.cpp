// Every index of a space runs once, and no other does.
#include <climits>

#include "support/support.hpp"

namespace spaces {

/// Counts the visits to each position. An index outside the space counts at the last one.
template <int Rank>
struct count_visits {
  par::ndrange<Rank> space;
  par::array<int> visits;

  template <class... Indices>
  PAR_FN void operator()(Indices... indices) const {
    par::index_t position = 0;
    bool inside = true;
    int axis = 0;
    for (const par::index_t index : {indices...}) {
      const par::range& along = space.axis(axis++);
      const par::index_t steps = (index - along.first()) / along.step();
      inside = inside && steps >= 0 && steps < along.size() && along[steps] == index;
      position = position * along.size() + steps;
    }
    visits[inside ? position : visits.size() - 1] += 1;
  }
};

template <int Rank>
bool runs_each_index_once(const par::ndrange<Rank>& space) {
  par::index_t size = 1;
  for (int axis = 0; axis < Rank; ++axis) size *= space[axis];
  const par::array<int> visits(size + 1);
  par::for_each(space, count_visits<Rank>{space, visits});
  std::vector<int> wanted(size + 1, 1);
  wanted.back() = 0;
  return visits.to_vector() == wanted;
}

TEST_CASE("a range counts as Python's does") {
  const auto indices = [](par::range all) {
    std::vector<par::index_t> list;
    list.reserve(all.size());
    for (par::index_t k = 0; k < all.size(); ++k) list.push_back(all[k]);
    return list;
  };
  CHECK(indices({-2, 2}) == std::vector<par::index_t>{-2, -1, 0, 1});
  CHECK(indices({10, 1, -4}) == std::vector<par::index_t>{10, 6, 2});
  CHECK(indices({3, 3}).empty());
  CHECK(indices({5, 0}).empty());
  CHECK(indices({INT64_MIN, INT64_MAX, INT64_MAX}) == std::vector<par::index_t>{INT64_MIN, -1, INT64_MAX - 1});
}

TEST_CASE("each index runs once, for any rank, start and step") {
  using par::range;
  for (const int count : {-5, 0, 1, 31, 257, 70001}) CHECK(runs_each_index_once(par::ndrange(count)));
  CHECK(runs_each_index_once(par::ndrange(range(100, -100, -7))));
  CHECK(runs_each_index_once(par::ndrange(range(INT64_MAX - 9, INT64_MAX))));
  CHECK(runs_each_index_once(par::ndrange(range(-3, 4), range(9, 0, -2))));
  CHECK(runs_each_index_once(par::ndrange(7, 0)));
  CHECK(runs_each_index_once(par::ndrange(70000, 2)));
  CHECK(runs_each_index_once(par::ndrange(range(2, 9, 3), 5, range(-33, 0))));
  CHECK(runs_each_index_once(par::ndrange(3, range(5, 1, -1), 2, 37)));
}

TEST_CASE("each index runs once under every launch shape that the tuner tries", "[gpu]") {
  using par::range;
  for (int launch = 0; launch < 16; ++launch) {
    CHECK(runs_each_index_once(par::ndrange(range(-5, 3000001))));
    CHECK(runs_each_index_once(par::ndrange(range(-7, 1502), range(3, 1301))));
    CHECK(runs_each_index_once(par::ndrange(1200000, 3)));
    CHECK(runs_each_index_once(par::ndrange(70001, 4, range(1, 16))));
    CHECK(runs_each_index_once(par::ndrange(range(9, 0, -2), range(-6, 7), 131, range(-1, 254))));
  }
}

TEST_CASE("a body may take any integer type that holds its indices") {
  const par::array<par::index_t> seen(3);
  par::for_each(par::range(INT_MAX, INT_MAX + 1LL), [=] __device__(int i) { seen[0] = i; });
  par::for_each(par::range(5LL << 32, (5LL << 32) + 1), [=] __device__(std::size_t i) { seen[1] = par::index_t(i); });
  par::for_each(std::uint8_t{1}, [=] __device__(auto i) { seen[2] = std::is_same_v<decltype(i), par::index_t>; });
  CHECK(seen.to_vector() == std::vector<par::index_t>{INT_MAX, 5LL << 32, 1});
}

TEST_CASE("an index that does not fit the body throws, and no index runs") {
  const par::array<int> ran(1);
  const auto narrow = [=] __device__(int /*i*/) { ran[0] = 1; };
  const auto no_sign = [=] __device__(unsigned /*i*/) { ran[0] = 1; };
  CHECK_THAT(failure_of([&] { par::for_each(INT_MAX + 2LL, narrow); }), mentions("2147483648") && mentions("index_t"));
  CHECK_THAT(failure_of([&] { par::for_each(par::range(-1, 1), no_sign); }), mentions("-1"));
  CHECK(ran[0] == 0);
}

TEST_CASE("a bad space names its cause") {
  CHECK_THAT(failure_of([] { par::range(0, 5, 0).size(); }), mentions("step of 0"));
  CHECK_THAT(failure_of([] { par::range(INT64_MIN, INT64_MAX).size(); }), mentions("more indices"));
  CHECK_THAT(failure_of([] { par::range(std::vector<int>{}.size() - 1).size(); }), mentions("wrap around"));
  const par::ndrange huge(1LL << 40, 1LL << 40);
  CHECK_THAT(failure_of([&] { par::for_each(huge, count_visits<2>{huge, {}}); }), mentions("more than"));
}

TEST_CASE("a loop covers more than 2^32 indices", "[gpu]") {
  const par::index_t size = (par::index_t{1} << 32) + 1000;
  const par::array<std::uint8_t> marks(size);
  const par::array<int> wrong(1);
  par::for_each(size, [=] __device__(par::index_t i) { marks[i] += static_cast<std::uint8_t>(i % 251 + 1); });
  par::for_each(size >> 3, [=] __device__(par::index_t group) {
    for (par::index_t i = group * 8; i < group * 8 + 8; ++i) {
      if (marks[i] != i % 251 + 1) wrong[0] = 1;
    }
  });
  CHECK(wrong[0] == 0);
  CHECK(marks.get(size - 1) == (size - 1) % 251 + 1);
}

struct limits {
  static const int without_definition = 3;
  int few : 4;
};

struct sum_is_zero {
  template <class... Numbers>
  PAR_FN void operator()(int /*i*/, Numbers... numbers) const {
    PAR_ASSERT((numbers + ...) == 0);
  }
};

TEST_CASE("a count may be any integer expression, and a loop knows its line with many arguments") {
  const par::array<int> calls(1);
  limits given{2};
  par::for_each(given.few, [=] __device__(int) { par::atomic_add(calls[0], 1); });
  par::for_each(limits::without_definition, [=] __device__(int) { par::atomic_add(calls[0], 1); });
  CHECK(calls[0] + par::sum<int>(given.few, [] __device__(int i) { return i; }) == 6);
  const std::string line = "spaces.cpp:" + std::to_string(__LINE__ + 1);
  const auto fifteen = [] { par::for_each(1, sum_is_zero{}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1); };
  const auto twenty = [] {
    par::for_each(1, sum_is_zero{}, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, -2);
  };
  CHECK_THAT(failure_of(fifteen), mentions(line));
  CHECK(failure_of(twenty).empty());
}

}  // namespace spaces
