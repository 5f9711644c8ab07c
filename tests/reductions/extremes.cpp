// Minima, maxima and searches, against serial loops and at the special values.
#include <algorithm>

#include "reductions/samples.hpp"

namespace extremes {
using namespace samples;
using samples::nan;

float lowest(const std::vector<float>& v) { return par::minimum<float>(v.size(), items_of(v)); }
float highest(const std::vector<float>& v) { return par::maximum<float>(v.size(), items_of(v)); }
par::index_t lowest_at(const std::vector<float>& v) { return par::argmin<float>(v.size(), items_of(v)).index; }

TEST_CASE("extremes and their indices are those of a serial loop") {
  for (const int n : lengths()) {
    CAPTURE(n);
    const auto floats = random_values<float>(n, n);
    CHECK(lowest(floats) == std::ranges::min(floats));
    CHECK(highest(floats) == std::ranges::max(floats));
    CHECK(lowest_at(floats) == std::ranges::min_element(floats) - floats.begin());
    const auto tied = random_values<std::int8_t>(n, n);
    const auto best = std::ranges::max_element(tied);
    const par::indexed<std::int8_t> expected{*best, best - tied.begin()};
    CHECK(par::argmax<std::int8_t>(n, items_of(tied)) == expected);
    CHECK(par::argmax<std::int8_t>(par::range(n - 1, -1, -1), items_of(tied)) == expected);
  }
}

TEST_CASE("a NaN wins wherever it is, and always has the same bits") {
  for (const int at : {0, 1, 32, 499, 999}) {
    auto values = random_values<float>(1000, 1);
    values[at] = -nan;
    values[999] = nan;
    CHECK(same_bits(lowest(values), nan));
    CHECK(same_bits(highest(values), nan));
    CHECK(lowest_at(values) == at);
  }
}

TEST_CASE("zeros and infinities") {
  for (const auto& zeros : {std::vector{0.0F, -0.0F}, std::vector{-0.0F, 0.0F}}) {
    CHECK(same_bits(lowest(zeros), -0.0F));
    CHECK(same_bits(highest(zeros), 0.0F));
    CHECK(lowest_at(zeros) == 0);
  }
  CHECK(highest({-infinity, -infinity}) == -infinity);
  CHECK(lowest_at({infinity, infinity}) == 0);
  const auto sum = [](const std::vector<float>& v) { return par::sum<float>(v.size(), items_of(v)); };
  CHECK(same_bits(sum({-0.0F, -0.0F}), 0.0F));
  CHECK(sum({1, infinity}) == infinity);
  CHECK(same_bits(sum({infinity, -infinity}), nan));
  CHECK(sum({0x1p-149F, 0x1p-149F}) == 0x1p-148F);
}

TEST_CASE("an empty space has no extreme") {
  CHECK(lowest({}) == infinity);
  CHECK(highest({}) == -infinity);
  CHECK(lowest_at({}) == -1);
  CHECK(par::argmax<std::int8_t>(0, item<std::int8_t>{}) == par::indexed<std::int8_t>{-128, -1});
}

struct multiple_of {
  int divisor;
  PAR_FN bool operator()(int i) const { return i % divisor == 0; }
};

TEST_CASE("counts and searches are those of a serial loop") {
  const int large = on_simulator() ? 40'000 : par::current_device().is_gpu() ? 30'000'000 : 2'000'000;
  for (const par::range space : {par::range(0), par::range(-5, 5), par::range(1, large), par::range(9000, -9000, -6)}) {
    for (const int divisor : {1, 6, 4097, large - 1, large}) {
      CAPTURE(space.first(), divisor);
      const multiple_of wanted{divisor};
      par::index_t count = 0;
      std::optional<par::index_t> first;
      for (par::index_t k = 0; k < space.size(); ++k) {
        if (wanted(static_cast<int>(space[k])) && count++ == 0) first = space[k];
      }
      CHECK(par::count_if(space, wanted) == count);
      CHECK(par::any_of(space, wanted) == (count > 0));
      CHECK(par::all_of(space, wanted) == (count == space.size()));
      CHECK(par::find_first(space, wanted) == first);
    }
  }
}

TEST_CASE("a search stops early, but checks the whole space first") {
  CHECK(par::any_of(par::ndrange(par::index_t{1} << 50, 100),
                    [] __device__(par::index_t y, int x) { return y == 70 && x == 99; }));
  CHECK_THAT(failure_of([] { (void)par::find_first(par::index_t{1} << 40, multiple_of{1}); }),
             mentions("par::index_t"));
}

}  // namespace extremes
