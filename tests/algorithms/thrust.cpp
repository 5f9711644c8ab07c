// Thrust's own algorithms on par's arrays.
#include <par/thrust.hpp>

#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/reverse.h>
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

TEST_CASE("Thrust adds up floats after par's headers as it does without them") {
  const auto total = [](par::thrust_policy policy, par::thrust_range<float> values) {
    return thrust::reduce(policy, values.begin(), values.end());
  };
  CHECK(par::with_thrust(total, par::full<float>(100'000, 1)) == 100'000);
}

TEST_CASE("with_thrust takes any number of arrays, in order") {
  const par::array<int> a(1), b(2), c(3);
  const auto sizes = [](const auto& /*policy*/, const auto&... all) {
    return std::vector<par::index_t>{all.size()...};
  };
  CHECK(par::with_thrust(sizes, a, b) == std::vector<par::index_t>{1, 2});
  CHECK(par::with_thrust(sizes, a, b, c) == std::vector<par::index_t>{1, 2, 3});
  CHECK(par::with_thrust(sizes, c, b, a, c) == std::vector<par::index_t>{3, 2, 1, 3});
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

struct is_zero {
  PAR_FN bool operator()(int value) const {
    PAR_ASSERT(value >= 0, "negative");
    return value == 0;
  }
};

// The blocks of remove_if wait for each other.
TEST_CASE("a check that fails in one of Thrust's kernels is an error, and the device lives on") {
  const auto a = par::full<int>(100000, 1);
  const auto remove_zeros = [](const auto& policy, const auto& values) {
    return thrust::remove_if(policy, values.begin(), values.end(), is_zero{}) - values.begin();
  };
  a.set(0, -1);
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::with_thrust(remove_zeros, a); }),
             mentions("negative") && mentions(" at " __FILE__));
  a.fill(1);
  a.set(7, 0);
  CHECK(par::with_thrust(remove_zeros, a) == 99999);
  CHECK(failure_of([] {}).empty());
}

}  // namespace thrust_bridge
