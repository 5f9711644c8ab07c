// The algorithms at the ends of their types, and inside recordings.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <par/algorithms.hpp>
#include <par/half.hpp>
#include <span>

#include "support/support.hpp"

namespace extremes {

TEMPLATE_TEST_CASE("a long scan gives every partial sum", "", float, double, std::int16_t, std::int64_t) {
  constexpr int n = 30'000;
  const auto inclusive = par::full<TestType>(n, 1), exclusive = par::full<TestType>(n, 1);
  par::inclusive_scan(inclusive);
  par::exclusive_scan(exclusive, 1);
  const std::vector<TestType> expected = par::arange<TestType>(n + 1).slice(1, n + 1).to_vector();
  CHECK((inclusive.to_vector() == expected && exclusive.to_vector() == expected));
}

TEST_CASE("a scan of floats or halves keeps growing") {
  constexpr int n = 40'000;
  const auto floats = par::full<float>(n, 1);
  par::exclusive_scan(floats, 0x1p24F);
  CHECK(floats.get(n - 2) == Approx(0x1p24 + n - 2).margin(200).epsilon(0));
  const auto halves = par::full<par::half>(n, par::half(1));
  par::inclusive_scan(halves);
  CHECK(static_cast<float>(halves.get(n - 1)) == n);
  const auto rows = par::full<par::half>(par::ndrange(2, 4096), par::half(1));
  par::inclusive_scan(rows, par::along(1, rows.shape()));
  CHECK(static_cast<float>(rows(1, 4095)) == 4096);
}

TEST_CASE("a histogram tells 64-bit integers apart") {
  constexpr std::int64_t start = 1'700'000'000'000'000'000;
  const par::array<std::int64_t> times{start - 1, start, start + 24, start + 25, start + 99, start + 100, start + 101};
  CHECK(par::histogram(times, 4, start, start + 100).to_vector() == std::vector<par::index_t>{2, 1, 0, 2});
  constexpr std::uint64_t middle = std::uint64_t{1} << 63;
  const par::array<std::uint64_t> hashes{0, middle - 1, middle, UINT64_MAX};
  CHECK(par::histogram(hashes, 2, 0, 0x1p64).to_vector() == std::vector<par::index_t>{2, 2});
}

TEST_CASE("NaNs are one key, whose items rise") {
  const par::array<float> keys{-NAN, 1, NAN, -NAN};
  CHECK(par::group_by(keys).items.to_vector() == std::vector<par::index_t>{1, 0, 2, 3});
  CHECK(par::argsort(keys).to_vector() == std::vector<par::index_t>{1, 0, 2, 3});
}

TEST_CASE("a histogram of floats puts those beside each edge where one of doubles does") {
  struct layout {
    int bins;
    double low, high;
  };
  for (const auto [bins, low, high] : std::vector<layout>{{256, 0, 256},
                                                          {7, -0.1, 0.6},
                                                          {3000, 1e6 + 0.3, 1e6 + 9},
                                                          {10, -3e38, 3e38},
                                                          {5, -1e300, 1e300},
                                                          {9, 0, 1e-43},
                                                          {3, 1e39, 1e40}}) {
    CAPTURE(bins, low, high);
    std::vector<float> floats;
    for (int half_bins = 0; half_bins <= 2 * bins; ++half_bins) {
      const auto near = static_cast<float>(low + (high - low) / (2 * bins) * half_bins);
      floats.insert(floats.end(), {std::nextafter(near, -INFINITY), near, std::nextafter(near, INFINITY)});
    }
    const std::vector<double> doubles(floats.begin(), floats.end());
    REQUIRE(par::histogram(floats, bins, low, high).to_vector() ==
            par::histogram(doubles, bins, low, high).to_vector());
  }
}

TEST_CASE("each replay of a histogram counts afresh") {
  const par::array<int> values{3, 1, 2, 1};
  par::array<par::index_t> counts;
  const par::graph counting = par::record([&] { counts = par::histogram(values, 4, 0, 4); });
  for (int replay = 0; replay < 3; ++replay) {
    counting.replay();
    CHECK(counts.get(1) == 2);
  }
}

TEST_CASE("a recording refuses every vector, which it would outlive") {
  std::vector<int> values{0, 1, 2};
  const auto is_refused = [](const auto& work) {
    return failure_of([&] { (void)par::record(work); }).find("inside par::record") != std::string::npos;
  };
  CHECK(is_refused([&] { (void)par::segments(values); }));
  CHECK(is_refused([&] { (void)par::argsort(values); }));
  CHECK(is_refused([&] { (void)par::histogram(values, 2, 0, 2); }));
}

struct writes_each {
  PAR_FN bool operator()(int i, par::view<int> out) const { return out[i] = i, true; }
};

TEST_CASE("overwrite holds for a call that takes several launches") {
  std::vector<int> few(100), many(50'000);
  CHECK(par::indices_where(100, writes_each{}, par::overwrite(few)).size() == 100);
  CHECK(par::all_of(50'000, writes_each{}, par::streamed(par::overwrite(many))));
  CHECK((few.back() == 99 && many.back() == 49'999));
}

struct plus_one {
  PAR_FN int operator()(int x) const { return x + 1; }
};

TEST_CASE("map_into reads an overlapping span as it was before the call") {
  std::vector<int> values{10, 20, 30, 40};
  par::map_into(std::span(values).last(3), plus_one{}, std::span(values).first(3));
  CHECK(values == std::vector{10, 11, 21, 31});
}

TEST_CASE("a streamed update is whole, though an unrelated loop has failed", "[device]") {
  std::vector<int, par::pinned_allocator<int>> values(1'200'000, 1);
  par::for_each(1, [] __device__(int i) { PAR_ASSERT(i > 0, "unrelated"); });
  par::map_into(values, plus_one{}, values);
  CHECK(std::ranges::count(values, 2) == std::ssize(values));
  CHECK_THAT(failure_of([] {}), mentions("unrelated"));
}

TEST_CASE("streaming runs wherever a plain loop does", "[device]") {
  const memory_limit limit(8 << 20);
  const par::array<char> resident(7 << 20, par::memory::device);
  resident.set(0, 1);
  std::vector<int> values(1'000'000, 1);
  par::map_into(values, plus_one{}, values);
  CHECK(std::ranges::count(values, 2) == std::ssize(values));
}

}  // namespace extremes
