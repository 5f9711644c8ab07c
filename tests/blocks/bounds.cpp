// With PAR_CHECKED, every device stops a bad index before it is used, in the simulator's words.
#include "support/support.hpp"

static_assert(par::detail::checks_bounds, "without the checks, these tests would fault the GPU");

/// On the CPU a handle is a bare address, so its name is not known.
std::string known_as(const std::string& noun) { return par::current_device() == par::cpu() ? "an array" : noun; }

TEST_CASE("a loop's bad index is named, and the device lives on") {
  const auto values = par::arange<int>(100).named("values");
  const auto shift = [=] __device__(int i, int by) { values[i + by] += 1; };
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(100, shift, 1); }),
             mentions("index 100 is out of bounds for " + known_as("array \"values\"") + " of size 100") &&
                 mentions("at index 99 of the loop at") && mentions("bounds.cpp"));
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::for_each(100, shift, -1); }), mentions("index -1 is out"));
  values.fill(0);
  par::for_each(100, shift, 0);
  CHECK(values.to_vector() == std::vector<int>(100, 1));
}

TEST_CASE("each axis is checked, in a kernel too") {
  const par::array<int, 2> cells(3, 4);
  const auto touch = par::kernel([=] __device__(par::thread t, int y, int x, int row, int last) {
    if (t.global_idx().x == 37) cells(y, x) = cells.row(row)[0] + cells.slice(0, last)(0, 0);
  });
  const auto failure_at = [&](auto... at) { return failure_of<par::kernel_error>([&] { touch[{2, 32}](at...); }); };
  CHECK_THAT(failure_at(0, 4, 0, 1), mentions("index 4 on axis 1 is out of bounds for an array of size 3 x 4") &&
                                         mentions("in thread 5 of block 1 of the kernel at"));
  cells.named("cells");
  CHECK_THAT(failure_at(3, 0, 0, 1), mentions("index 3 on axis 0 is out of bounds for " + known_as("array \"cells\"")));
  CHECK_THAT(failure_at(0, 0, 7, 1), mentions("index 7 on axis 0"));
  CHECK_THAT(failure_at(0, 0, 0, 4), mentions("slice("));
  CHECK(failure_at(2, 3, 2, 3).empty());
}

TEST_CASE("dynamic shared memory and empty handles are checked") {
  const auto fill = par::kernel([] __device__(par::thread t) { t.dynamic_shared<int>()[t.thread_idx().x] = 1; });
  CHECK_THAT(failure_of<par::kernel_error>([&] { fill[{1, 9, 32}](); }),
             mentions("index 8 is out of bounds for " + known_as("shared memory") + " of size 8"));
  const par::array<int> unmade;
  const auto use = par::kernel([=] __device__(par::thread) { unmade[0] = 1; });
  CHECK_THAT(failure_of<par::kernel_error>([&] { use[{1, 1}](); }), mentions("an array of size 0"));
}

TEST_CASE("the host's own indices are checked") {
  const auto values = par::array<int>(3).named("values");
  CHECK_THROWS_WITH(values[3], mentions("index 3 is out of bounds for array \"values\""));
}
