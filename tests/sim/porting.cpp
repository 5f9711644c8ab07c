// Habits of threaded code that a GPU cannot follow, and the correct programs that come closest. The suite is strict.
#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>
#include <par/algorithms.hpp>
#include <variant>

#include "support/support.hpp"

#ifdef __linux__
#include <sys/mman.h>

#include "os/trial.hpp"
#endif

namespace porting {

// Windows cannot copy a process, so the simulator makes no trials there.
#ifdef _WIN32
constexpr bool has_trials = false;
#define NEEDS_TRIALS "[.]"
#else
constexpr bool has_trials = true;
#define NEEDS_TRIALS ""
#endif

struct scaler {
  float factor = 2;
  par::array<float> out{4};
  std::string run() const {
    return report_on_loop(1, [this, to = out](int i) { to[i] = factor; });
  }
};

TEST_CASE("a body that follows a host pointer is reported, however it came by it", NEEDS_TRIALS) {
  std::vector<float> host(100);
  long total = 0;
  const par::array<float> out(100);
  for (int launch = 0; launch < 5; ++launch) {
    CHECK_THAT(report_on_loop(100, [pointer = host.data()](int i) { pointer[i] = 5; }), mentions("par::borrow"));
  }
  CHECK_THAT(report_on_loop(100, [&](int i) { total += i; }), mentions("[=]") && mentions("par::sum"));
  CHECK_THAT(report_on_loop(100, [&host, out](int i) { out[i] = host[i]; }), mentions("by reference"));
  CHECK_THAT(report_on_loop(100, [all = std::span(host)](int i) { all[i] = 1; }), mentions("host memory"));
  CHECK_THAT(scaler().run(), mentions("[*this]"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::sum<float>(100, [&](int i) { return host[i]; })); }),
             mentions("host memory") && mentions("porting.cpp"));
  CHECK_THAT(failure_of([&] { par::kernel([&](par::thread) { ++total; })[{1, 1}](); }), mentions("host memory"));
  CHECK_THAT(failure_of([&] { par::sort(par::array{2, 1}, [&](int a, int b) { return host[a] < host[b]; }); }),
             mentions("host memory"));
}

struct shape {
  virtual ~shape() = default;
  virtual float area() const { return 1; }
};

TEST_CASE("so is one that finds the pointer in an array", NEEDS_TRIALS) {
  const auto one = std::make_unique<shape>();
  const auto shapes = par::full<const shape*>(8, one.get()).named("shapes");
  const par::array<float> out(8);
  CHECK_THAT(report_on_loop(8, [=](int i) { out[i] = shapes[i]->area(); }),
             mentions("\"shapes\"") && mentions("par::shared_ptr"));
  CHECK(report_on_loop(8, [=](int i) { out[i] = shapes[i] == nullptr ? 0 : 1; }).empty());
}

TEST_CASE("an address that is only a number, or stale bytes, or the device's, is no pointer to the host",
          NEEDS_TRIALS) {
  const par::array<std::uintptr_t> out(2);
  const auto number = reinterpret_cast<std::uintptr_t>(&out);
  std::optional<std::uintptr_t> stale = number;
  stale.reset();
  CHECK(report_on_loop(1, [=](int) { out[0] = number + stale.value_or(1); }).empty());
  CHECK(out[0] == number + 1);
  CHECK(report_on_loop(1, [there = out.device_data()](int) { there[1] = 7; }).empty());
  CHECK(out[1] == 7);
}

TEST_CASE("a body that allocates is reported") {
  const par::array<float> out(64);
  const auto with_vector = [=](int i) {
    std::vector<float> terms(i % 7 + 3, 1);
    std::partial_sum(terms.begin(), terms.end(), terms.begin());
    return out[i] = terms[i * 5 % terms.size()];
  };
  CHECK_THAT(report_on_loop(64, with_vector), mentions("allocates") && mentions("std::array"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::sum<float>(64, with_vector)); }), mentions("allocates"));
  const auto in_kernel = par::kernel([=](par::thread t) {
    t.sync();
    if (t.thread_idx().x == 5) with_vector(static_cast<int>(out[0]));
  });
  CHECK_THAT(failure_of([&] { in_kernel[{1, 8}](); }), mentions("allocates") && mentions("thread 5"));
}

struct particle {
  float x, v;
  char kind;
};

TEST_CASE("reading a member that another index writes is a race, and reading the others is not", NEEDS_TRIALS) {
  const auto p = par::array<particle>(500).named("p");
  const par::range rest(1, 500);
  CHECK_THAT(report_on_loop(rest, [=](int i) { p[i].x = p[i - 1].x + 1; }), mentions("race") && mentions("\"p\""));
  CHECK(report_on_loop(rest, [=](int i) { p[i].v = p[i - 1].x + 1; }).empty());
  CHECK(report_on_loop(rest, [=](int i) {
          const particle whole = p[i - 1];
          p[i].v += whole.x + 1;
        }).empty());
  CHECK_THAT(failure_of([=] {
               static_cast<void>(par::sum<float>(rest, [=](int i) {
                 p[i].v += 1;
                 return p[i - 1].v;
               }));
             }),
             mentions("race"));
}

TEST_CASE("a plain write races beside an atomic on another member") {
  struct tally {
    int count, last;
  };
  const par::array<tally> one(1);
  CHECK_THAT(report_on_loop(64,
                            [=](int i) {
                              par::atomic_add(one[0].count, 1);
                              one[0].last = i + 1;
                            }),
             mentions("race"));
  CHECK(report_on_loop(64, [=](int i) {
          par::atomic_add(one[0].count, 1);
          if (i == 9) one[0].last = -1;
        }).empty());
  const auto in_tile = par::kernel([](par::thread t) {
    auto& tile = t.shared<tally>();
    if (t.thread_idx().x == 0) tile = {0, 0};
    t.sync();
    par::atomic_add(tile.count, 1);
    tile.last = t.thread_idx().x + 1;
  });
  CHECK_THAT(failure_of([&] { in_tile[{1, 64}](); }), mentions("race on byte 4"));
}

TEST_CASE("the words that stand for unwritten memory are values like any other") {
  for (const int word : {0x7FFDCDCD, 0x7FFDABAB}) {
    const auto filled = par::full<int>(8, word), partly = par::empty<int>(8), written = par::empty<int>(8);
    CHECK(par::maximum<int>(filled) == word);
    partly.set(3, word);
    CHECK(par::maximum<int>(partly.slice(3, 4)) == word);
    if (!has_trials) continue;
    CHECK(report_on_loop(8, [=](int i) { written[i] = i == 2 ? word : i; }).empty());
    CHECK(par::maximum<int>(written) == word);
    const par::array<int> out(8);
    par::kernel([=](par::thread t) {
      const auto tile = t.view_of(t.shared<int[8]>());
      tile[t.thread_idx().x] = written[t.thread_idx().x];
      t.sync();
      out[t.thread_idx().x] = tile[7 - t.thread_idx().x];
    })[{1, 8}]();
    CHECK(out[5] == word);
  }
}

TEST_CASE("the owner of borrowed memory is told to flush it, and a reference not to outlive a prefetch") {
  std::vector<int> mine(100000);
  const auto borrowed = par::borrow(mine);
  const auto bump = [=] { par::for_each(1, [=](int) { borrowed[50000] += 1; }); };
  CHECK_THAT(failure_of([&] {
               bump();
               CHECK(mine[50000] == 0);
               borrowed.flush();
             }),
             mentions("flush()") && mentions("porting.cpp"));
  CHECK(failure_of([&] {
          bump();
          borrowed.flush();
          CHECK(mine[50000] == 2);
        }).empty());

  const auto a = par::array<int>(8).named("a");
  volatile int& kept = a[0];
  a.prefetch();
  kept = 5;
  CHECK_THAT(failure_of([&] { a.flush(); }), mentions("\"a\"") && mentions("prefetch()"));
}

TEST_CASE("the advice fits the mistake") {
  const par::array<int> a(4);
  CHECK_THAT(report_on_loop(1, [=](int) { a[0] = par::sum<int>(4, [](int i) { return i; }); }),
             mentions("plain for loop") && !mentions("[=]"));
  CHECK_THAT(report_on_loop(3, [=, b = a](int i) { a[i] = b[i + 1] + 1; }), mentions("2 handles of this one array"));
  CHECK_THAT(report_on_loop(3, [=](int i) { a[i] = a[i + 1] + 7; }), mentions("race") && !mentions("handles"));
}

#ifdef __linux__
int calls = 0, atomic_calls = 0, squares[100];

TEST_CASE("a race on a global is named, and its sound uses are not") {
  CHECK_THAT(report_on_loop(100, [](int) { ++calls; }), mentions("a race on the variable porting::calls"));
  CHECK(report_on_loop(100, [](int i) { par::atomic_add(atomic_calls, 1), squares[i] = i * i; }).empty());
  CHECK((atomic_calls == 100 && squares[9] == 81));
}

TEST_CASE("a trial leaves shared pages alone") {
  void* const pages = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const auto trial = par::detail::os::begin_trial(5);
  if (trial.how == par::detail::os::trial_result::kind::running)
    par::detail::os::end_trial(*static_cast<int*>(pages) += 7);
  CHECK((trial.value == 7 && *static_cast<int*>(pages) == 0));
  munmap(pages, 4096);
}
#endif

}  // namespace porting
