// Functions that hold a check. On a GPU they get par's own kernels, whichever library is there.
#include <algorithm>
#include <numeric>
#include <par/algorithms.hpp>

#include "support/support.hpp"

namespace checked_functions {

struct by_last_digits {
  PAR_FN bool operator()(int a, int b) const {
    PAR_ASSERT(a >= 0 && b >= 0, "negative");
    return a % 100 < b % 100;
  }
};

/// Associative, and not commutative.
struct latest_odd {
  PAR_FN int operator()(int a, int b) const {
    PAR_ASSERT(a >= 0 && b >= 0, "negative");
    return b % 2 == 1 ? b : a;
  }
};

struct is_even {
  PAR_FN bool operator()(int a) const {
    PAR_ASSERT(a >= 0, "negative");
    return a % 2 == 0;
  }
};

inline std::vector<int> scrambled(int size) {
  std::vector<int> values(size);
  for (int i = 0; i < size; ++i) values[i] = static_cast<int>(static_cast<unsigned>(i + 1) * 2654435761U >> 12);
  return values;
}

TEST_CASE("algorithms whose checks pass give the standard library's results") {
  for (const int size : {1, 2, 16, 17, 33, 256, 257, 4097, 100003}) {
    CAPTURE(size);
    const std::vector<int> values = scrambled(size);
    std::vector<int> expected = values;
    const par::array keys(values), carried(values);
    par::sort_by_key(keys, carried, by_last_digits{});
    std::ranges::stable_sort(expected, by_last_digits{});
    CHECK((keys.to_vector() == expected && carried.to_vector() == expected));

    const par::array inclusive(values), exclusive(values);
    par::inclusive_scan(inclusive, latest_odd{});
    std::partial_sum(values.begin(), values.end(), expected.begin(), latest_odd{});
    CHECK((inclusive.to_vector() == expected));
    par::exclusive_scan(exclusive, 7, latest_odd{});
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 7, latest_odd{});
    CHECK((exclusive.to_vector() == expected));

    expected.clear();
    std::ranges::copy_if(values, std::back_inserter(expected), is_even{});
    CHECK((par::copy_if(par::array(values), is_even{}).to_vector() == expected));
  }
}

TEST_CASE("a check that fails in an algorithm is an error, and the device lives on") {
  std::vector<int> values = scrambled(100003);
  values[0] = values[4096] = -1;
  const auto fails = [&](const auto& run) { return failure_of<par::kernel_error>([&] { run(par::array(values)); }); };
  CHECK_THAT(fails([](const auto& a) { par::sort(a, by_last_digits{}); }), mentions("negative"));
  CHECK_THAT(fails([](const auto& a) { par::inclusive_scan(a, latest_odd{}); }), mentions("negative"));
  CHECK_THAT(fails([](const auto& a) { return par::copy_if(a, is_even{}); }), mentions("negative"));
  CHECK(par::copy_if(par::array{1, 2, 3, 4}, is_even{}).to_vector() == std::vector{2, 4});
}

}  // namespace checked_functions
