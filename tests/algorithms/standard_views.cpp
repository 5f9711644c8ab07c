// The spaces that need no range-v3.
#include <par/ranges.hpp>

#include "support/support.hpp"

namespace standard_views {

TEST_CASE("std::views::iota is a space") {
  const par::array<int> hits(6);
  const auto hit = [=] __device__(int i) { hits[i + 2] += 1; };
  par::for_each(std::views::iota(-1, 3), hit);
  par::for_each(std::views::iota(3, 3), hit);
  par::for_each(std::views::iota(0, par::index_t{1}), hit);
  CHECK_THAT(failure_of([&] { par::for_each(std::views::iota(0), hit); }), mentions("no end"));
  CHECK(hits.to_vector() == std::vector{0, 1, 2, 1, 1, 0});
}

TEST_CASE("an array or a vector is a space of its elements") {
  std::vector<int> values{1, 2, 3};
  par::for_each(values, [] __device__(int& value, int factor) { value *= factor; }, 10);
  CHECK(values == std::vector{10, 20, 30});
  CHECK(par::sum<int>(par::array(values), [] __device__(int value) { return value; }) == 60);
}

struct expect_total {
  PAR_FN void operator()(int wanted, auto... terms) const { PAR_ASSERT(wanted == (0 + ... + terms)); }
};

TEST_CASE("a loop over a view takes any number of arguments, and its failure names the caller") {
  const par::array<int> ten{10};
  CHECK(failure_of([&] { par::for_each(ten, expect_total{}, 1, 2, 3, 4); }).empty());
  const auto caller = mentions("the loop at " __FILE__);
  CHECK_THAT(failure_of([&] { par::for_each(ten, expect_total{}, 1); }), caller);
  CHECK_THAT(failure_of([&] { par::for_each(ten, expect_total{}, 1, 2); }), caller);
  CHECK_THAT(failure_of([&] { par::for_each(ten, expect_total{}, 1, 2, 3); }), caller);
}

}  // namespace standard_views
