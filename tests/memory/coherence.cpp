// Values are always current, and move only when they have to.
#include <functional>
#include <numeric>

#include "support/support.hpp"

namespace coherence {

struct add_to {
  PAR_FN void operator()(int i, par::view<int> to, par::view<const int> from) const { to[i] += from[i]; }
};

void add(const par::view<int>& to, const par::view<const int>& from) { par::for_each(to.size(), add_to{}, to, from); }

std::pair<long, long> moved_by(const std::function<void()>& work) {
  const par::transfer_totals moved = transfers_of(work);
  return {moved.bytes_to_device, moved.bytes_to_host};
}

TEST_CASE("the host and loops see each other's writes") {
  const par::array<int> a{1, 2}, b{10, 20};
  add(a, b);
  a[0] += 100;
  b.set(1, 1000);
  add(a, b);
  CHECK(a.to_vector() == std::vector{121, 1022});
}

TEST_CASE("arrays stay on the device between loops", "[device]") {
  const par::array<int> a(std::vector(100, 1)), b(100);
  CHECK(moved_by([&] { add(b, a); }) == std::pair(400L, 0L));
  CHECK(moved_by([&] { add(b, a); }) == std::pair(0L, 0L));
  CHECK(moved_by([&] { b.set(3, b.get(4) + 1); }) == std::pair(4L, 4L));
  CHECK(moved_by([&] { CHECK(b.slice(2, 4).to_vector() == std::vector{2, 3}); }) == std::pair(0L, 8L));
  CHECK(moved_by([&] { par::copy(b.clone(), b); }) == std::pair(0L, 0L));
  CHECK(moved_by([&] { CHECK(a.read_only()[0] + b.read_only()[0] == 3); }) == std::pair(0L, 400L));
  CHECK(moved_by([&] { add(b, a); }) == std::pair(0L, 0L));
}

TEST_CASE("fill uploads nothing, and prefetch uploads early", "[device]") {
  const par::array<int> a(std::vector(100, 1)), b(std::vector(100, 2));
  CHECK(moved_by([&] { a.fill(5); }) == std::pair(0L, 0L));
  CHECK(moved_by([&] { b.prefetch(); }) == std::pair(400L, 0L));
  CHECK(moved_by([&] { add(a, b); }) == std::pair(0L, 0L));
  CHECK(a[99] == 7);
}

TEST_CASE("the address of one element is a buffer for all, and never changes") {
  const auto a = par::arange<int>(5000);
  const int* const first = &a[0];
  CHECK(first[4999] == 4999);
  add(a, a);
  CHECK(&a[0] == first);
  CHECK(first[4999] == 9998);
}

TEST_CASE("an array follows its loops from device to device") {
  const par::array<int> a{1}, ones{1};
  for (const par::device& next : {par::current_device(), par::simulator(), par::cpu(), par::current_device()}) {
    const auto guard = par::use(next);
    CHECK(par::current_device() == next);
    add(a, ones);
  }
  CHECK(a[0] == 5);
}

TEST_CASE("borrowed memory holds the results after flush, and when the last handle goes") {
  std::vector values{1, 2, 3};
  {
    const auto borrowed = par::borrow(values);
    add(borrowed, borrowed);
    borrowed.flush();
    CHECK(values == std::vector{2, 4, 6});
    values[0] = 50;
    add(par::borrow(values.data(), 2), borrowed);
  }
  CHECK(values == std::vector{100, 8, 6});
}

TEST_CASE("borrows that partly overlap, and a null pointer, are refused") {
  std::vector<int> values(10);
  [[maybe_unused]] const auto front = par::borrow(values.data(), 6);
  CHECK_THAT(failure_of([&] { par::borrow(values.data() + 4, 6).size(); }), mentions("partly overlaps"));
  CHECK_THAT(failure_of([] { par::borrow(static_cast<int*>(nullptr), 3).size(); }), mentions("null pointer"));
}

TEST_CASE("large vectors arrive whole, at any length", "[gpu]") {
  for (const int size : {(1 << 18) + 1, (1 << 20) - 1, (1 << 22) + 3, 30000001}) {
    std::vector<int> to(size, 7), from(size), wanted(size);
    std::iota(from.begin(), from.end(), 0);
    std::iota(wanted.begin(), wanted.end(), 7);
    par::for_each(size, add_to{}, to, from);
    CHECK((to == wanted));
  }
}

}  // namespace coherence
