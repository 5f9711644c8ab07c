// Making, copying and windowing arrays.
#include <algorithm>
#include <ranges>

#include "support/support.hpp"

namespace making {

static_assert(std::ranges::contiguous_range<par::array<int, 2>>);
static_assert(std::ranges::random_access_range<par::view<const int, 3>>);
static_assert(!std::is_convertible_v<par::array<const int>, par::array<int>>);
static_assert(!std::is_convertible_v<par::view<const int>, par::view<int>>);

using ints = std::vector<int>;

TEST_CASE("each way to make an array gives its values") {
  CHECK(par::array<int>(3).to_vector() == ints{0, 0, 0});
  CHECK(par::array<int>{3}.to_vector() == ints{3});
  CHECK(par::array<int>(ints{4, 5}).to_vector() == ints{4, 5});
  CHECK(par::full<int>(par::ndrange(1, 2), 7).to_vector() == ints{7, 7});
  CHECK(par::arange<int>(3).to_vector() == ints{0, 1, 2});
  CHECK(par::empty<int>(2, 3).shape() == par::ndrange(2, 3));
  CHECK(par::array<bool>{true, false}.to_vector() == std::vector{true, false});
  CHECK(par::array<int>().empty());
  CHECK(par::array<int, 2>(0, 5).to_vector().empty());
}

TEST_CASE("a large array starts as zeros, though one of its size has just ended") {
  constexpr int count = 1 << 19;
  for (int round = 0; round < 3; ++round) {
    const par::array<int> a(count);
    CHECK(std::ranges::count(a, 0) == count);
    std::ranges::fill(a, -1);
  }
}

TEST_CASE("a copy of a handle shares the elements, and a clone does not") {
  const par::array<int> a{1, 2};
  const par::array<int> same(a), other = a.clone();  // NOLINT(performance-unnecessary-copy-initialization)
  a[0] = 9;
  CHECK(same[0] == 9);
  CHECK(other[0] == 1);
}

TEST_CASE("windows show the right elements, and outlive their array's handle") {
  const auto grid = par::arange<int>(6).reshape(2, 3);
  CHECK(grid.row(1).to_vector() == ints{3, 4, 5});
  CHECK(grid.column(1).to_vector() == ints{1, 4});
  CHECK(grid.transposed().to_vector() == ints{0, 3, 1, 4, 2, 5});
  CHECK(grid.flat().slice(1, 6, 2).to_vector() == ints{1, 3, 5});
  CHECK(grid.slice(2, 2).empty());
  grid.column(0).fill(-1);
  CHECK(ints(grid.begin(), grid.end()) == ints{-1, 1, 2, -1, 4, 5});
  std::ranges::sort(grid.column(2), std::greater{});
  CHECK(grid.to_vector() == ints{-1, 1, 5, -1, 4, 2});
}

TEST_CASE("copy works between arrays, vectors and overlapping windows") {
  const auto a = par::arange<int>(6);
  par::copy(a.slice(0, 4), a.slice(2, 6));
  CHECK(a.to_vector() == ints{0, 1, 0, 1, 2, 3});
  par::copy(ints{7, 8, 9}, a.slice(0, 6, 2));
  ints out(6);
  par::copy(a, out);
  CHECK(out == ints{7, 1, 8, 1, 9, 3});
}

TEST_CASE("bad sizes and windows name the array and the cause, and change nothing") {
  const auto a = par::arange<int>(6).named("prices");
  CHECK_THAT(failure_of([] { par::array<int, 2>(3, -4).size(); }), mentions("3 x -4"));
  CHECK_THAT(failure_of<par::out_of_memory>([] { par::array<double>(INT64_MAX / 2).size(); }), mentions("address"));
  CHECK_THAT(failure_of([&] { a.slice(4, 9); }), mentions("prices") && mentions("slice(4, 9)"));
  CHECK_THAT(failure_of([&] { a.reshape(4, 2); }), mentions("4 x 2"));
  CHECK_THAT(failure_of([&] { a.reshape(2, 3).transposed().flat(); }), mentions("clone()"));
  CHECK_THAT(failure_of([&] { a.get(6); }), mentions("index 6"));
  CHECK_THAT(failure_of([&] { a.set(-1, 0); }), mentions("index -1"));
  CHECK_THAT(failure_of([&] { a.extent(1); }), mentions("no axis 1"));
  CHECK_THAT(failure_of([&] { par::copy(ints{1, 2}, a); }), mentions("size 2 into size 6"));
  CHECK(a.to_vector() == ints{0, 1, 2, 3, 4, 5});
}

struct particle {
  float mass = 1.5F;
  int links[2] = {-1, -1};
};

TEST_CASE("a new array's elements start as T{}, in each replay of a recording too") {
  const par::array<particle, 2> all(3, 500);
  CHECK(par::all_of(all.shape(),
                    [=] __device__(int y, int x) { return all(y, x).mass == 1.5F && all(y, x).links[1] == -1; }));
  const par::array<float> seen(1);
  const auto grow = []
      __device__(int, par::view<particle> fresh, par::view<float> out) { out[0] = fresh[0].mass += 1; };
  par::record([&] { par::for_each(1, grow, par::array<particle>(1), seen); }).replay(3);
  CHECK(seen[0] == 2.5F);
}

}  // namespace making
