// append_to for a vector.
#include <algorithm>
#include <numeric>

#include "support/support.hpp"

namespace maps {

struct push_run {
  int each;
  PAR_FN void operator()(int i, const par::appender<int>& out) const {
    for (int k = 0; k < each; ++k) out.push_back(i * each + k);
  }
};

TEMPLATE_TEST_CASE("a vector gets every item after its own", "", std::vector<int>, par::vector<int>) {
  const int most = par::current_device().is_gpu() ? 1'000'000 : 20'000;
  for (const auto& [n, each] :
       std::vector<std::pair<int, int>>{{0, 1}, {100, 0}, {most, 1}, {most / 50, 50}, {1, most / 4}}) {
    CAPTURE(n, each);
    TestType values{-1, -2};
    par::for_each(n, push_run{each}, par::append_to(values));
    std::vector<int> wanted(2 + n * each), got(values.begin(), values.end());
    std::iota(wanted.begin(), wanted.end(), -2);
    std::swap(wanted[0], wanted[1]);
    REQUIRE(got.size() == wanted.size());
    std::sort(got.begin() + 2, got.end());
    CHECK(bool(got == wanted));
  }
}

TEST_CASE("a vector is unchanged when memory ends", "[device]") {
  std::vector<int> values{1, 2};
  const bool is_gpu = par::current_device().is_gpu();
  const memory_limit limit(is_gpu ? 64 << 20 : 1 << 20);
  CHECK_THAT(failure_of<par::out_of_memory>(
                 [&] { par::for_each(is_gpu ? 100'000 : 1000, push_run{1000}, par::append_to(values)); }),
             mentions("the vector of the loop"));
  CHECK(values == std::vector{1, 2});
}

TEST_CASE("a loop may read the par::vector that it appends to, but not the std::vector") {
  const auto doubles = []
      PAR_FN(int i, par::view<const int> old, par::appender<int> out) { out.push_back(2 * old[i]); };
  par::vector<int> ours{3};
  par::for_each(1, doubles, par::view<const int>(ours), par::append_to(ours));
  CHECK(ours == par::vector<int>{3, 6});
  std::vector<int> theirs{3};
  CHECK_THAT(failure_of([&] { par::for_each(1, doubles, std::as_const(theirs), par::append_to(theirs)); }),
             mentions("append to another"));
}

}  // namespace maps
