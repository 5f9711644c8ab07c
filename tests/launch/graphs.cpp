// record and replay.
#include <algorithm>
#include <functional>

#include "step.hpp"

namespace graphs {

TEST_CASE("recording runs nothing and freezes values; a replay sees what the host wrote since") {
  const par::array<long> a(length());
  int digit = 1;
  const par::graph twice = par::record([&] {
    step(a, a, digit);
    step(a, a, digit + 1);
  });
  digit = 7;
  CHECK(all_are(a, 0));
  a[0] = 5;
  twice.replay(2);
  twice.replay(0);
  CHECK(a[0] == 51212);
  CHECK(a[1] == 1212);
}

TEST_CASE("a replay runs exactly as often as asked") {
  for (const int size : {10, length()}) {
    const par::array<int> count(size);
    const par::graph once = par::record([&] { par::for_each(size, [=] __device__(int i) { count[i] += 1; }); });
    for (const int times : {1, 127, 128, 300}) once.replay(times);
    CHECK((count.to_vector() == std::vector(size, 556)));
  }
}

TEST_CASE("each replayed loop sees what other threads of the one before wrote") {
  // A GPU starts a small loop while a small one before it still runs.
  const int small = std::min(length(), 2000), rounds = 150;
  const par::array<int> a(small), b(small), wide(length());
  const auto mirror = [small](const par::array<int>& from, const par::array<int>& to) {
    par::for_each(to.size(), [=] __device__(int i) { to[i] = from[small - 1 - i % small] + (from[0] == from[1]); });
  };
  par::record([&] {
    mirror(a, b);
    mirror(b, a);
  }).replay(rounds);
  CHECK((a.to_vector() == std::vector(small, 2 * rounds)));
  par::record([&] {
    mirror(a, b);
    mirror(b, wide);
    mirror(wide, a);
  }).replay(3);
  CHECK((a.to_vector() == std::vector(small, 2 * rounds + 9)));
}

TEST_CASE("a graph keeps its arrays alive, and can be part of another") {
  const par::array<long> out(3);
  const par::graph inner = par::record([&] { step(out, par::full<long>(3, 4), 2); });
  par::record([&] {
    inner.replay();
    step(out, out, 3);
  }).replay(2);
  CHECK(all_are(out, 423));
}

TEST_CASE("handles may be swapped if they end where they began, or are the recording's own") {
  par::array<long> a(3), b(3);
  const auto step_and_swap = [](par::array<long>& from, par::array<long>& to) {
    step(to, from, 1);
    std::swap(from, to);
  };
  par::record([&] {
    step_and_swap(a, b);
    step_and_swap(a, b);
    par::array<long> own_a = a, own_b = b;
    step_and_swap(own_a, own_b);
  }).replay();
  CHECK(all_are(b, 111));
  CHECK_THAT(failure_of([&] { par::record([&] { step_and_swap(a, b); }).replay(); }), mentions("swapped"));
}

TEST_CASE("misuse inside a recording throws, and leaves the stream usable") {
  const par::array<long> a{1};
  std::vector<long> values{1};
  const std::vector<std::function<void()>> mistakes{
      [&] { a[0] = 2; },
      [&] { a.get(0); },
      [&] { a.to_vector().clear(); },
      [] { par::synchronize(); },
      [] { par::record([] {}).replay(); },
      [&] { par::for_each(1, append_digit{}, values, a, 1); },
  };
  for (const auto& mistake : mistakes) {
    CHECK_THAT(failure_of([&] {
                 par::record([&] {
                   step(a, a, 9);
                   mistake();
                 }).replay();
               }),
               mentions("par::record"));
  }
  step(a, a, 2);
  CHECK(a[0] == 12);
}

TEST_CASE("a replay follows an array that was moved out and back", "[device]") {
  const par::array<long> a(1000), other(1000);
  const par::graph once = par::record([&] { step(a, a, 1); });
  const memory_limit limit(8000);
  once.replay();
  step(other, other, 5);
  once.replay();
  CHECK(all_are(a, 11));
  CHECK(all_are(other, 5));
}

}  // namespace graphs
