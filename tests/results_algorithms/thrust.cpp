// Thrust's own algorithms on par's arrays.
#include <par/thrust.hpp>

#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "support/support.hpp"

namespace thrust_bridge {

TEST_CASE("Thrust sees a loop's results, and a loop sees Thrust's") {
  const par::array<int> a(9000);
  par::for_each(a.size(), [=] __device__(int i) { a[i] = i / 3000; });
  const auto kept = par::with_thrust(
      [](par::thrust_policy policy, par::thrust_range<int> values) {
        thrust::reverse(policy, values.begin(), values.end());
        return thrust::unique(policy, values.begin(), values.end()) - values.begin();
      },
      a);
  par::for_each(kept, [=] __device__(int i) { a[i] += 10; });
  CHECK(a.slice(0, kept).to_vector() == std::vector{12, 11, 10});
}

TEST_CASE("with_thrust refuses gaps, and passes on an exception") {
  const par::array<int> a{1, 2, 3, 4};
  const auto fail = [](const auto& /*policy*/, const auto& /*values*/) { throw std::range_error("mine"); };
  CHECK_THAT(failure_of([&] { par::with_thrust(fail, a.slice(0, 4, 2)); }), mentions("flat()"));
  CHECK_THROWS_AS(par::with_thrust(fail, a), std::range_error);
  CHECK(a.to_vector() == std::vector{1, 2, 3, 4});
}

TEST_CASE("host access inside with_thrust is an error", "[device]") {
  const par::array<int> a{1, 2};
  CHECK_THAT(failure_of([&] { par::with_thrust([&](const auto&, const auto&) { a[0] = 5; }, a); }),
             mentions("inside a body"));
}

struct positive_sum {
  PAR_FN int operator()(int a, int b) const {
    PAR_ASSERT(b > 0, "not positive");
    return a + b;
  }
};

TEST_CASE("a check that fails in one of Thrust's kernels is an error, and the device lives on") {
  const auto a = par::full<int>(100000, 1);
  const auto scan = [&] {
    par::with_thrust(
        [](const auto& policy, const auto& values) {
          thrust::inclusive_scan(policy, values.begin(), values.end(), values.begin(), positive_sum{});
        },
        a);
  };
  a.set(1, -1);
  CHECK_THAT(failure_of<par::kernel_error>(scan), mentions("not positive"));
  a.fill(1);
  CHECK(failure_of(scan).empty());
  CHECK(a.get(99999) == 100000);
}

}  // namespace thrust_bridge
