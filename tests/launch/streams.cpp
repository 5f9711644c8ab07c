// Streams, timers and host threads.
#include <atomic>
#include <chrono>
#include <thread>

#include "step.hpp"

namespace streams {

void step_on(const par::stream& queue, const par::view<long>& to, const par::view<const long>& from, int digit) {
  const auto guard = par::use(queue);
  step(to, from, digit);
}

template <class Work>
void in_threads(int count, const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) threads.emplace_back(work, number);
}

TEST_CASE("use lasts as long as its guard") {
  const par::stream outer = par::current_stream(), inner;
  {
    const auto guard = par::use(inner);
    CHECK(par::current_stream() == inner);
  }
  CHECK(par::current_stream() == outer);
  CHECK(inner != outer);
  CHECK((inner.native() != nullptr) == inner.device().is_gpu());
}

TEST_CASE("arrays order their reads and writes across streams") {
  const par::stream first, second;
  const par::array<long> a(length()), b(length());
  step_on(first, a, a, 1);
  step_on(second, b, a, 2);
  step_on(first, a, a, 3);
  step_on(second, a, a, 4);
  CHECK(all_are(b, 12));
  CHECK(all_are(a, 134));
}

TEST_CASE("a handle may die while another stream still reads its array") {
  const par::stream first, second;
  const par::array<long> out(length());
  {
    const par::array<long> brief(length());
    step_on(first, brief, brief, 1);
    for (int again = 0; again < 20; ++again) step_on(second, out, brief, 2);
  }
  const par::array<long> next(length());
  step_on(first, next, next, 9);
  CHECK(all_are(next, 9));
  CHECK(all_are(out, 12));
}

TEST_CASE("a timer measures work, and restarts") {
  const par::array<long> a(length());
  par::timer watch;
  step(a, a, 1);
  const double first = watch.seconds();
  CHECK(first > 0);
  CHECK(watch.milliseconds() >= 1e3 * first);

  // However slow the machine is, only a timer that kept running can count the pause.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const auto before_restart = std::chrono::steady_clock::now();
  watch.restart();
  const double counted = watch.milliseconds();
  const std::chrono::duration<double, std::milli> passed = std::chrono::steady_clock::now() - before_restart;
  CHECK(counted < passed.count() + 25);
}

TEST_CASE("host threads launch at once, sharing a read-only array") {
  const auto shared = par::full<long>(1000, 5).read_only();
  std::atomic<int> right{0};
  in_threads(8, [&](int number) {
    for (int round = 0; round < 25; ++round) {
      const par::array<long> own(1000);
      step(own, shared, number);
      right += all_are(own, 50 + number) && shared[round] == 5 ? 1 : 0;
    }
  });
  CHECK(right == 200);
}

TEST_CASE("host threads use different elements of an array that a loop has just written") {
  const par::array<long> a(8);
  step(a, a, 1);
  in_threads(8, [&](int number) { a[number] += 1; });
  step(a, a, 3);
  CHECK(all_are(a, 23));
}

TEST_CASE("work outlives the thread that queued it") {
  const par::array<long> a(length());
  for (int digit = 1; digit <= 3; ++digit) in_threads(1, [&](int /*number*/) { step(a, a, digit); });
  CHECK(all_are(a, 123));
}

}  // namespace streams
