// PAR_ASSERT, and which call throws its error.
#include <thread>

#include "support/support.hpp"

namespace assertions {

struct store_unless {
  par::array<int> out;
  int bad;
  PAR_FN void operator()(int i) const {
    PAR_ASSERT(i != bad, "unlucky");
    out[i] = 1;
  }
};

void fail_on(const par::array<int>& out, int bad) { par::for_each(out.size(), store_unless{out, bad}); }

TEST_CASE("a failure names the text, the condition, the index and both lines, and the device lives on") {
  const auto kept = par::arange<int>(10);
  const int size = par::current_device().is_gpu() ? 3000000 : 1000;
  const par::array<int> out(size);
  for (int bad = size - 16; bad < size; ++bad) {
    CHECK_THAT(failure_of<par::kernel_error>([&] { fail_on(out, bad); }),
               mentions("unlucky") && mentions("i != bad") && mentions("index " + std::to_string(bad) + " ") &&
                   mentions("assertions.cpp:12") && mentions("assertions.cpp:17"));
  }
  CHECK(failure_of([&] { fail_on(out, -1); }).empty());
  CHECK((out.to_vector() == std::vector(size, 1)));
  CHECK(kept[9] == 9);
}

TEST_CASE("a failure names every axis of its index") {
  const int side = par::current_device().is_gpu() ? 1000 : 20;
  const par::ndrange space(par::range(9, 0, -3), par::range(-2, side), par::range(1, side));
  const auto body = [] __device__(int z, int y, int x) { PAR_ASSERT(z != 6 || y != 13 || x != 18); };
  for (int launch = 0; launch < 16; ++launch) {
    CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(space, body); }), mentions("(6, 13, 18)"));
  }
}

TEST_CASE("a failed index goes no further") {
  const par::array<int> out(1);
  CHECK_FALSE(failure_of([&] { fail_on(out, 0); }).empty());
  CHECK(out[0] == 0);
}

TEST_CASE("the first read of a failed loop's array throws, once", "[device]") {
  const auto earlier = par::arange<int>(4);
  const par::array<int> out(4);
  fail_on(out, 2);
  fail_on(out, 3);
  CHECK(earlier[3] == 3);
  CHECK_THROWS_WITH(out[0], mentions("index 2"));
  CHECK(failure_of([&] { out[0] = 1; }).empty());
}

TEST_CASE("an error goes to the thread that launched the loop, and not to others", "[device]") {
  const par::array<int> mine(4), theirs(4);
  std::string their_error = "not run";
  const std::string my_error = failure_of([&] {
    fail_on(mine, 1);
    std::thread([&] { their_error = failure_of([&] { fail_on(theirs, -1); }); }).join();
  });
  CHECK_THAT(my_error, mentions("index 1"));
  CHECK(their_error.empty());
}

TEST_CASE("a stream and a replay throw their own failures") {
  const par::array<int> out(4);
  const par::stream queue;
  const auto guard = par::use(queue);
  const par::graph failing = par::record([&] { fail_on(out, 3); });
  for (int again = 0; again < 2; ++again) {
    CHECK_THROWS_WITH((failing.replay(3), queue.synchronize()), mentions("index 3"));
    CHECK_NOTHROW(queue.synchronize());
  }
}

#if !PAR_DETAIL_GPU_COMPILER
TEST_CASE("a body's own exception is rethrown") {
  const auto body = [](int i) {
    if (i == 70000) throw std::domain_error("mine");
  };
  CHECK(failure_of<std::domain_error>([&] { par::for_each(100000, body); }) == "mine");
}
#endif

}  // namespace assertions
