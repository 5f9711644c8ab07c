// Who hears of a failure: whoever uses its results, by any route, and nobody else.
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "device/thread_state.hpp"
#include "support/support.hpp"

namespace reach {

void fail_on(const par::array<int>& values) {
  par::for_each(values.size(), [=] __device__(int i) { PAR_ASSERT(values[i] == -1, "the worker's mistake"); });
}

void add_into(const par::array<int>& to, const par::array<const int>& from) {
  par::for_each(to.size(), [=] __device__(int i) { to[i] += from[i]; });
}

template <class Work>
std::string on_new_thread(const Work& work) {
  std::string failure;
  std::thread([&] { failure = failure_of(work); }).join();
  return failure;
}

TEST_CASE("a thread that shares nothing hears nothing, whichever queues it has had", "[device]") {
  for (int round = 0; round < 20; ++round) {
    const par::array<int> theirs(4), mine(4);
    {
      const par::stream old;
      const auto there = par::use(old);
      theirs.fill(1);
    }
    const par::stream side, other;
    {
      const auto there = par::use(side);
      fail_on(mine);
    }
    const auto there = par::use(other);
    mine.fill(0);
    CHECK(on_new_thread([&] { static_cast<void>(par::sum<int>(theirs)); }).empty());
    CHECK_THAT(failure_of([] {}), mentions("mistake"));
  }
}

TEST_CASE("a reader hears of it through other arrays, copies and evictions", "[device]") {
  enum route { loop, copy, eviction };
  for (const route way : {loop, copy, eviction}) {
    CAPTURE(way);
    const par::array<int> failed(4), derived(4);
    fail_on(failed);
    if (way == eviction) static_cast<void>(memory_limit(0));
    const std::string heard = on_new_thread([&] {
      way == copy ? par::copy(failed, derived) : add_into(derived, failed);
      static_cast<void>(derived.get(0));
    });
    CHECK_THAT(heard, mentions("mistake"));
    CHECK_THAT(failure_of([] {}), mentions("mistake"));
  }
}

TEST_CASE("a queue forgets the streams that it has taken values from", "[device]") {
  const par::array<int> part(4);
  for (const par::stream& each : std::vector<par::stream>(50)) {
    {
      const auto there = par::use(each);
      part.fill(1);
    }
    CHECK(par::sum<int>(part) == 4);
  }
  CHECK(par::detail::this_thread().current_queue().sources().intervals().size() <= 2);
}

struct fill_but {
  int refused;
  PAR_FN void operator()(int i, par::view<int> values) const {
    PAR_ASSERT(i != refused, "refused");
    values[i] = 1;
  }
};

TEST_CASE("each failed loop is reported to whoever reads its results, and to nobody else", "[device]") {
  const par::array<int> first(100), second(100), copied(100), sound(100);
  par::for_each(100, fill_but{50}, first);
  par::for_each(100, fill_but{60}, second);
  par::for_each(100, [=] __device__(int i) { copied[i] = second[i]; });
  par::for_each(100, fill_but{-1}, sound);
  int total = 0;
  std::thread([&, on = par::current_device()] {
    const auto guard = par::use(on);
    total = par::sum<int>(sound);
  }).join();
  CHECK((total == 100 && sound.get(99) == 1));
  CHECK_THROWS_WITH(par::sum<int>(copied), mentions("at index 60"));
  CHECK_THROWS_WITH(first.to_vector(), mentions("at index 50"));
  CHECK_NOTHROW(par::synchronize());
}

TEST_CASE("a line that fails in every step is reported once", "[device]") {
  const par::array<int> values(100);
  for (int step = 0; step < 3000; ++step) par::for_each(100, fill_but{step % 100}, values);
  CHECK_THAT(failure_of([] {}), mentions("at index 0 "));
  CHECK_NOTHROW(par::synchronize());
}

PAR_FN int checked(int x) noexcept {
  PAR_ASSERT(x >= 0, "under noexcept");
  return x;
}

PAR_FN void meet(par::thread t) noexcept { t.sync(); }

struct checked_sum {
  PAR_FN int operator()(int a, int b) const noexcept { return checked(a) + b; }
};

TEST_CASE("a check under noexcept is an error like any other") {
  const auto a = par::full<int>(5000, -1);
  const auto holding_a_handle = [=] __device__(int i) noexcept {
    const auto own = a.flat();
    own[i] = checked(own[i]);
  };
  for (int round = 0; round < 3; ++round) {
    CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(5000, holding_a_handle); }),
               mentions("under noexcept") && mentions("reach.cpp"));
  }
  CHECK_THAT(failure_of([&] { static_cast<void>(par::reduce(a, 0, checked_sum{})); }), mentions("under noexcept"));
  const auto waiting = par::kernel([] __device__(par::thread t) {
    checked(t.thread_idx().x == 17 ? -1 : 1);
    meet(t);
  });
  CHECK_THAT(failure_of([&] { waiting[{2, 32}](); }), mentions("under noexcept") && mentions("thread 17"));
  CHECK((std::uncaught_exceptions() == 0 && !std::current_exception()));
}

#if !PAR_DETAIL_GPU_COMPILER
[[noreturn]] void own_terminate_handler() { std::abort(); }

TEST_CASE("a check under noexcept leaves the program its own terminate handler", "[host]") {
  const std::terminate_handler before = std::set_terminate(own_terminate_handler);
  CHECK_THAT(failure_of([] { par::for_each(50'000, [](int i) noexcept { checked(-i); }); }),
             mentions("under noexcept"));
  CHECK(std::set_terminate(before) == own_terminate_handler);
}

#ifdef __ELF__
TEST_CASE("a check under noexcept unlocks the body's mutexes", "[cpu]") {
  static std::mutex plain;
  static std::shared_mutex shared;
  const auto locking = [](int i) noexcept {
    const std::scoped_lock lock(plain);
    const std::shared_lock reading(shared);
    checked(40'000 - i);
  };
  CHECK_THAT(failure_of([&] { par::for_each(100'000, locking); }), mentions("under noexcept"));
  CHECK((std::unique_lock(plain, std::try_to_lock) && std::unique_lock(shared, std::try_to_lock)));
}

TEMPLATE_TEST_CASE("a check under noexcept unlocks a mutex that try_lock took", "[cpu]", std::unique_lock<std::mutex>,
                   std::unique_lock<std::shared_mutex>, std::shared_lock<std::shared_mutex>) {
  static typename TestType::mutex_type mutex;
  const auto trying = [](int i) noexcept {
    const TestType lock(mutex, std::try_to_lock);
    if (lock) checked(-1 - i);
  };
  CHECK_THAT(failure_of([&] { par::for_each(100, trying); }), mentions("under noexcept"));
  CHECK(std::unique_lock(mutex, std::try_to_lock).owns_lock());
}
#endif
#endif

}  // namespace reach
