// map_into: shapes, aliases and host data.
#include <numeric>
#include <par/algorithms.hpp>

#include "memory/kinds.hpp"

namespace broadcast {

using values = std::vector<int>;

struct digits {
  PAR_FN int operator()(int hundreds, int tens, int ones) const { return 100 * hundreds + 10 * tens + ones; }
};

struct negated {
  PAR_FN int operator()(int value) const { return -value; }
};

TEST_CASE("rows, columns and single values stretch to the output") {
  const par::array<int, 2> table(2, 3);
  const par::array<int> column{1, 2};
  const values row{3, 4, 5};
  par::map_into(table, digits{}, column.reshape(2, 1), row, 7);
  CHECK(table.to_vector() == values{137, 147, 157, 237, 247, 257});
  par::map_into(table.slice(par::range(2), par::range(1, 2)), digits{}, 0, par::array<int>{8}, column.reshape(2, 1));
  CHECK(table.to_vector() == values{137, 81, 157, 237, 82, 257});
  par::map_into(par::array<int, 2>(0, 3), negated{}, row);
}

TEST_CASE("an input that overlaps the output is read as it was") {
  const par::array<int> a{1, 2, 3, 4};
  par::map_into(a, negated{}, a);
  CHECK(a.to_vector() == values{-1, -2, -3, -4});
  par::map_into(a.slice(1, 4), negated{}, a.slice(0, 3));
  CHECK(a.to_vector() == values{-1, 1, 2, 3});
  par::map_into(a.reshape(2, 2), negated{}, a.slice(0, 2));
  CHECK(a.to_vector() == values{1, -1, 1, -1});
  values own{1, 2};
  par::map_into(own, digits{}, own, own, 0);
  CHECK(own == values{110, 220});
}

TEST_CASE("host data streams unasked, and the output only comes back") {
  constexpr int count = 20000, bytes = count * sizeof(int);
  const memory_limit limit(bytes / 2);
  values from(count), to(count);
  std::iota(from.begin(), from.end(), 0);
  const auto moved = transfers_of([&] { par::map_into(to, negated{}, from); });
  CHECK(std::ranges::equal(to, from, {}, std::negate{}));
  CHECK(moved.bytes_to_device == (device_copies() ? bytes : 0));

  const par::array<int> large(from);
  par::map_into(large, negated{}, large);
  CHECK(large.to_vector() == to);
}

TEST_CASE("shapes that do not broadcast are an error that names both") {
  const auto table = par::full<int>(par::ndrange(3, 4), 1);
  CHECK_THAT(failure_of([&] { par::map_into(table, negated{}, par::array<int, 2>(4, 3)); }),
             mentions("4 x 3") && mentions("3 x 4"));
  CHECK_THAT(failure_of([&] { par::map_into(table.row(0), negated{}, table); }), mentions("cannot stretch"));
  CHECK(table.to_vector() == values(12, 1));
}

}  // namespace broadcast
