// Host pointers and spans into an array, across the calls that are no loops.
#include <numeric>
#include <span>

#include "support/support.hpp"

namespace host_pointers {

void bump(const par::view<int>& a) {
  par::for_each(a.size(), [=] __device__(int i) { a[i] += 1; });
}

TEST_CASE("a pointer or an iterator outlives prefetch()") {
  const par::array<int> a(8);
  int* const pointer = a.data();
  const auto second = a.slice(1, 8, 2).begin();
  a.prefetch();
  pointer[0] = 5;
  *second = 6;
  bump(a);
  CHECK(a.slice(0, 3).to_vector() == std::vector{6, 7, 1});
}

TEST_CASE("prefetch() still uploads an array that the host has filled by index", "[device]") {
  const par::array<int> a(8);
  a[1] = 4;
  CHECK(transfers_of([&] { a.prefetch(); }).bytes_to_device == 32);
  CHECK(transfers_of([&] { bump(a); }).bytes_to_device == 0);
  CHECK(a[1] == 5);
}

TEST_CASE("a pointer sees a copy, and its writes are kept") {
  const auto sevens = par::full<int>(8, 7);
  for (const int count : {8, 3}) {
    const par::array<int> a(8), b(8);
    int* const pointer = a.data();
    const int* const reader = b.read_only().data();
    par::copy(sevens.slice(0, count), a.slice(0, count));
    par::copy(sevens.slice(0, count), b.slice(0, count));
    CHECK(pointer[0] + reader[2] == 14);
    pointer[1] = 9;
    bump(a);
    CHECK(a.slice(0, 3).to_vector() == std::vector{8, 10, 8});
  }
}

TEST_CASE("a copy may overlap through a span or a borrow") {
  const std::vector turned{0, 3, 6, 1, 4, 7, 2, 5, 8};
  const auto a = par::arange<int>(9), b = par::arange<int>(9), c = par::arange<int>(9);
  par::copy(a.reshape(3, 3).transposed(), std::span(a.data(), 9));
  par::copy(std::span(b.data(), 9), b.reshape(3, 3).transposed());
  int* const inside = c.data();
  par::copy(c.reshape(3, 3).transposed(), par::borrow(inside, par::ndrange(3, 3)));
  CHECK(std::vector{a.to_vector(), b.to_vector(), c.to_vector()} == std::vector(3, turned));

  std::vector<int> mine(9);
  std::iota(mine.begin(), mine.end(), 0);
  par::copy(par::borrow(mine).reshape(3, 3).transposed(), mine);
  CHECK(mine == turned);
}

TEST_CASE("copies that go in pieces reach every element") {
  const int count = 3 << 19;
  const par::array<int> zeros(count), spread(2 * count);
  const auto a = par::full<int>(count, 1);
  par::copy(zeros, a);
  CHECK(par::maximum<int>(a) == 0);
  std::iota(spread.begin(), spread.end(), 0);
  par::copy(spread.slice(0, 2 * count, 2), a);
  CHECK(par::all_of(count, [=] __device__(int i) { return a[i] == 2 * i; }));
}

TEST_CASE("a vector makes an array of any shape that it fills") {
  const std::vector values{1, 2, 3, 4, 5, 6};
  CHECK(par::array<int, 2>(values, 2, 3)(1, 0) == 4);
  CHECK(par::array<int, 3>(values, par::ndrange(1, 3, 2), par::memory::mapped)(0, 2, 0) == 5);
  CHECK_THAT(failure_of([&] { par::array<int, 2>(values, 2, 2).flush(); }), mentions("size 6 into size 2 x 2"));
}

}  // namespace host_pointers
