// Each kind of memory gives the same values, and moves only what it should.
#include "kinds.hpp"

#include <algorithm>
#include <thread>

namespace kinds {

using par::memory;
using grid = par::array<int, 2>;
constexpr int side = 32;
constexpr std::int64_t bytes = side * side * sizeof(int);

bool is_copied(memory kind) {
  if (par::current_device() == par::cpu() || kind == memory::mapped) return false;
  if (kind == memory::unified && current_facts().concurrent_managed_access) return false;
  return kind == memory::mirrored || kind == memory::device || device_copies();
}

TEST_CASE("every way of making an array takes a kind") {
  for (const memory kind : testable_kinds()) {
    CAPTURE(kind);
    CHECK(par::array<int>(3, kind).to_vector() == std::vector(3, 0));
    CHECK(par::array<int, 2>(2U, 3L, kind).get(1, 2) == 0);
    CHECK(par::array<int, 3>(1, 2, 3, kind).shape() == par::ndrange(1, 2, 3));
    CHECK(par::array<int, 4>(1, 2, 3, 4, kind).shape() == par::ndrange(1, 2, 3, 4));
    CHECK(par::array(std::vector{4, 5}, kind).get(1) == 5);
    CHECK(par::empty<int>(7, kind).size() == 7);
    const grid none(0, 5, kind);
    add(none, none);
    CHECK(none.to_vector().empty());
  }
}

TEST_CASE("a round trip moves the array twice if the kind is copied, and nothing if it is not") {
  for (const memory kind : testable_kinds()) {
    CAPTURE(kind);
    const grid a(side, side, kind);
    const std::vector<int> threes(side * side, 3);
    const auto moved = bytes_moved_by([&] {
      kind == memory::device ? par::copy(threes, a) : static_cast<void>(std::ranges::fill(a, 3));
      add(a, a);
      add(a, a);
      CHECK((kind == memory::device ? a.to_vector().back() : a(side - 1, 0)) == 15);
    });
    CHECK(moved == (is_copied(kind) ? 2 * bytes : 0));
    CHECK(par::current_device().memory_held() == (is_copied(kind) ? bytes : 0));
  }
}

TEST_CASE("where the device shares the host's memory, data that stays with it gets memory that it can cache", "[sim]") {
  const grid untouched(side, side), touched(side, side), mapped(side, side, memory::mapped);
  add(untouched, untouched);
  CHECK(par::current_device().memory_held() == bytes);
  touched(0, 0) = mapped(0, 0) = 1;
  for (int step = 0; step < 6; ++step) add(touched, mapped);
  CHECK(par::current_device().memory_held() == 2 * bytes);
  CHECK(touched(0, 0) == 13);
}

TEST_CASE("the host may use an array of any kind while loops on others are running") {
  for (const memory kind : testable_kinds()) {
    CAPTURE(kind);
    const grid idle(side, side, kind), busy(side, side, kind);
    add(idle, idle);
    CHECK(idle.get(0, 0) == 1);
    add(busy, busy);
    idle.set(1, 1, 8);
    if (kind != memory::device) idle(1, 1) += idle(2, 2);
    CHECK(idle.get(1, 1) == (kind != memory::device ? 9 : 8));
    CHECK(busy.get(1, 1) == 1);
  }
}

TEST_CASE("a host write waits for the loops that still read, on every stream") {
  for (const memory kind : testable_kinds()) {
    CAPTURE(kind);
    const grid input(side, side, kind), first(side, side), second(side, side);
    input.set(0, 0, 10);
    add(first, input);
    {
      const auto guard = par::use(par::stream());
      add(second, input);
    }
    kind == memory::device ? input.set(0, 0, 20) : static_cast<void>(input(0, 0) = 20);
    CHECK(std::vector{first(0, 0), second(0, 0), input.get(0, 0)} == std::vector{11, 11, 20});
  }
}

TEST_CASE("one thread reads an array of any kind while another's loops read it too") {
  for (const memory kind : testable_kinds()) {
    const grid input(side, side, kind), output(side, side);
    input.fill(2);
    std::thread launcher([&] {
      for (int round = 0; round < 20; ++round) add(output, input);
    });
    int total = 0;
    for (int round = 0; round < 200; ++round)
      total += kind == memory::device ? input.get(1, 1) : input.read_only()(1, 1);
    launcher.join();
    CHECK(std::vector{total, output(3, 3)} == std::vector{400, 60});
  }
}

TEST_CASE("a failed loop's error reaches the reader of any kind", "[device]") {
  for (const memory kind : testable_kinds()) {
    const par::array<int> a(4, kind);
    par::for_each(4, [=] __device__(int i) {
      a[i] = 1;
      PAR_ASSERT(i != 2, "two");
    });
    CHECK_THAT(failure_of<par::kernel_error>([&] { a.flush(); }), mentions("two"));
  }
}

TEST_CASE("device memory refuses indexing on the host, and offers the ways out") {
  const auto a = grid(2, 2, memory::device).named("state");
  add(a, a);
  CHECK_THAT(failure_of([&] { a(0, 0) = 1; }), mentions("\"state\"") && mentions("get()"));
  CHECK_THAT(failure_of([&] { static_cast<void>(a.read_only().data()); }), mentions("device memory"));
  CHECK(bytes_moved_by([&] { a.flush(); }) == 0);
  a.set(0, 1, 5);
  CHECK(a.transposed().to_vector() == std::vector{1, 1, 5, 1});
  CHECK(a.clone()(0, 1) == 5);
}

TEST_CASE("device memory stays when room is short, and mapped memory needs none", "[device]") {
  const memory_limit limit(bytes);
  const grid resident(side, side, memory::device), second(side, side, memory::device),
      mapped(side, side, memory::mapped);
  add(resident, resident);
  CHECK_THAT(failure_of<par::out_of_memory>([&] { add(second, second); }), mentions("memory::device"));
  CHECK(bytes_moved_by([&] { add(mapped, resident); }) == 0);
  CHECK(mapped(0, 0) == 2);
}

TEST_CASE("vectors and borrowed memory are copied only to a device with memory of its own") {
  std::vector<int> values(side * side, 1);
  const auto moved = bytes_moved_by([&] {
    par::for_each(values.size(), [] __device__(int i, par::view<int> v) { v[i] += i; }, values);
    const auto borrowed = par::borrow(values.data(), par::ndrange(side, side));
    add(borrowed, borrowed);
  });
  CHECK(values[5] == 13);
  CHECK(moved == (device_copies() ? 4 * bytes : 0));
}

}  // namespace kinds
