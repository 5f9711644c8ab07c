// Host functions that follow a stream's work.
#include <future>
#include <memory>
#include <stdexcept>

#include "support/support.hpp"

namespace callbacks {

TEST_CASE("callbacks run in order, each after the work before it, and may read its arrays") {
  const par::stream side;
  const auto guard = par::use(side);
  std::vector<int> seen, wanted;
  for (int round = 0; round < 50; ++round) {
    const auto values = par::full<int>(100, round);
    side.add_callback([&seen, values] { seen.push_back(values.get(99)); });
    wanted.push_back(round);
  }
  side.synchronize();
  CHECK(seen == wanted);
}

TEST_CASE("neither the caller nor later work waits for a callback, but synchronize does") {
  std::promise<int> later;
  const auto result = std::make_shared<int>(0);
  const par::stream side;
  side.add_callback([result, side, awaited = later.get_future()]() mutable {
    side.synchronize();
    *result = awaited.get();
  });
  const auto guard = par::use(side);
  later.set_value(par::full<int>(10, 7).get(0));
  par::synchronize();
  CHECK(*result == 7);
  CHECK(result.use_count() == 1);
}

TEST_CASE("what a callback throws is its stream's error, and later callbacks still run") {
  const par::stream side;
  bool ran = false;
  side.add_callback([] { throw std::logic_error("from the callback"); });
  side.add_callback([&] { ran = true; });
  CHECK_THROWS_WITH(side.synchronize(), "from the callback");
  CHECK(ran);
  CHECK_NOTHROW(par::synchronize());
}

TEST_CASE("a callback that reads the array of a failed loop gets the error, and so does the caller, once", "[device]") {
  const par::array<int> values(1);
  bool read = false;
  par::for_each(1, [=] __device__(int i) {
    PAR_ASSERT(i > 0, "too small");
    values[i] = 1;
  });
  par::current_stream().add_callback([&] { read = values.get(0) >= 0; });
  CHECK_THAT(failure_of([] {}), mentions("too small"));
  CHECK(!read);
  CHECK_NOTHROW(par::synchronize());
}

TEST_CASE("a recording cannot hold a callback") {
  const par::stream side;
  CHECK_THAT(failure_of([&] { static_cast<void>(par::record([&] { side.add_callback([] {}); })); }),
             mentions("add_callback() inside par::record"));
}

}  // namespace callbacks
