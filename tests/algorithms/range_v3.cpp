// range-v3's views as spaces.
#include <par/ranges.hpp>

#include "support/support.hpp"

namespace range_v3 {
namespace views = ranges::views;

TEST_CASE("iota and stride run the indices that the view itself gives") {
  const par::array<int> hits(40);
  std::vector<int> expected(40);
  const auto hit = [=] __device__(int i) { hits[i + 10] += 1; };
  const auto run_both = [&](auto view) {
    par::for_each(view, hit);
    for (const int i : view) ++expected.at(i + 10);
  };
  for (int last = -10; last < 25; last += 3) {
    run_both(views::iota(-10, last));
    run_both(views::closed_iota(-10, last));
    for (int step = 1; step < 40; step += 6) run_both(views::iota(-10, last) | views::stride(step) | views::stride(2));
  }
  CHECK(hits.to_vector() == expected);
}

TEST_CASE("zip stops at its shortest part, and a vector in it gets the results") {
  const par::array<int> a{1, 2, 3, 4, 5, 6};
  std::vector<int> out(10);
  par::for_each(views::zip(views::iota(100), a.slice(1, 6) | views::stride(2), out | views::stride(3)),
                [] __device__(int number, int value, int& result) { result = number * value; });
  CHECK(out == std::vector{200, 0, 0, 404, 0, 0, 612, 0, 0, 0});
}

TEST_CASE("enumerate and zip serve reductions, and leave arrays on the device") {
  const par::array<int> a(1000);
  int dot = 0;
  const auto moved = transfers_of([&] {
    par::for_each(views::enumerate(a), [] __device__(int i, int& value) { value = i % 3; });
    dot = par::sum<int>(views::zip(a, a), [] __device__(int x, int y) { return x * y; });
  });
  CHECK(dot == 333 * 5);
  CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
}

TEST_CASE("cartesian_product gives a parameter for each factor") {
  const par::array<int, 2> table(3, 2);
  const par::array<int> scales{10, 100};
  par::for_each(views::cartesian_product(views::iota(0, 3), views::enumerate(scales)),
                [=] __device__(int y, int x, int scale) { table(y, x) = (y + 1) * scale; });
  par::for_each(views::cartesian_product(views::iota(0, 3) | views::stride(2), views::iota(1, 2)),
                [=] __device__(int y, int x) { table(y, x) += 1; });
  CHECK(table.to_vector() == std::vector{10, 101, 20, 200, 30, 301});
}

}  // namespace range_v3
