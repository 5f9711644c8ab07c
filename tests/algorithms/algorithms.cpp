// Each algorithm against the standard library's serial one.
#include <algorithm>
#include <numeric>
#include <par/algorithms.hpp>
#include <par/half.hpp>

#include "reductions/samples.hpp"

namespace algorithms {
using namespace samples;
using samples::nan;

std::vector<int> short_lengths() { return {0, 1, 2, 33, 1000, 16384, 16385, 50'001, 200'003}; }

template <class Key, class Less = std::less<>>
std::vector<int> stable_order(const std::vector<Key>& keys, const Less& less = {}) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less, [&](int i) { return keys[i]; });
  return order;
}

TEMPLATE_TEST_CASE("sort gives what std::sort does", "", std::int8_t, std::uint64_t, float) {
  for (const int n : short_lengths()) {
    CAPTURE(n);
    auto values = random_values<TestType>(n, n);
    const par::array a(values);
    par::sort(a);
    std::ranges::sort(values);
    CHECK(a.to_vector() == values);
  }
}

TEST_CASE("sort_by_key is stable, with and without a comparison") {
  const auto by_last_bits = []
      PAR_FN(float a, float b) { return (static_cast<int>(a) & 15) > (static_cast<int>(b) & 15); };
  for (const int n : short_lengths()) {
    CAPTURE(n);
    const auto small = random_values<std::int8_t>(n, n);
    const std::vector<float> keys(small.begin(), small.end());
    const auto order = par::arange<int>(n), other_order = order.clone();
    par::sort_by_key(par::array(keys), order);
    CHECK(order.to_vector() == stable_order(keys));
    par::sort_by_key(par::array(keys), other_order, by_last_bits);
    CHECK(other_order.to_vector() == stable_order(keys, by_last_bits));
  }
}

TEST_CASE("NaNs of either sign go last, and the two zeros tie") {
  const par::array<float> keys{-nan, 0.0F, infinity, nan, -0.0F, -infinity, 0.0F, -nan, -1};
  const par::array<float> alone = keys.clone();
  const auto order = par::arange<int>(9);
  par::sort_by_key(keys, order);
  par::sort(alone);
  CHECK(order.to_vector() == std::vector{5, 8, 1, 4, 6, 2, 3, 0, 7});
  CHECK(same_bits(keys.to_vector(), {-infinity, -1, 0.0F, -0.0F, 0.0F, infinity, nan, -nan, -nan}));
  CHECK(same_bits(alone.to_vector(), keys.to_vector()));
}

TEST_CASE("a comparison may hold arrays") {
  const auto weights = random_values<std::int8_t>(30'000, 1);
  const par::array<const std::int8_t> weight(weights);
  const auto order = par::arange<int>(weights.size());
  par::sort(order, [=] __device__(int a, int b) { return weight[a] < weight[b]; });
  CHECK(order.to_vector() == stable_order(weights));
}

TEST_CASE("sort_by_key refuses mismatched and overlapping arrays, and changes nothing") {
  const par::array<float> keys{3, 2, 1};
  CHECK_THAT(failure_of([&] { par::sort_by_key(keys, par::array<int>(4)); }), mentions("3 and 4"));
  const par::view<int> same_bytes(reference_of(keys), {{{3}}, {{1}}});
  CHECK_THAT(failure_of([&] { par::sort_by_key(keys, same_bytes); }), mentions("overlap"));
  CHECK(keys.to_vector() == std::vector<float>{3, 2, 1});
}

TEST_CASE("a window is changed, and what lies around it is not") {
  const par::array<float> a{9, 8, 7, 6, 5, 4};
  par::sort(a.slice(0, 6, 2));
  CHECK(a.to_vector() == std::vector<float>{5, 8, 7, 6, 9, 4});
  par::sort(a.slice(1, 4));
  CHECK(a.to_vector() == std::vector<float>{5, 6, 7, 8, 9, 4});
  par::inclusive_scan(a.reshape(3, 2).column(1));
  CHECK(a.to_vector() == std::vector<float>{5, 6, 7, 14, 9, 18});
}

TEST_CASE("scans give what the standard ones do") {
  for (const int n : short_lengths()) {
    CAPTURE(n);
    const auto values = random_values<unsigned>(n, n);
    const par::array inclusive(values), exclusive(values);
    std::vector<unsigned> expected(n);
    par::inclusive_scan(inclusive);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    CHECK(inclusive.to_vector() == expected);
    par::exclusive_scan(exclusive);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
    CHECK(exclusive.to_vector() == expected);

    std::vector<affine> maps(n);
    std::ranges::transform(values, maps.begin(), affine_for);
    const par::array composed(maps);
    par::exclusive_scan(composed, {3, 5}, compose{});
    std::exclusive_scan(maps.begin(), maps.end(), maps.begin(), affine{3, 5}, compose{});
    CHECK(composed.to_vector() == maps);
  }
}

TEST_CASE("a scan can be recorded") {
  const par::array<unsigned> a{1, 1, 1};
  par::record([&] { par::inclusive_scan(a); }).replay(2);
  CHECK(a.to_vector() == std::vector{1U, 3U, 6U});
}

TEST_CASE("copy_if keeps the order") {
  for (const int n : short_lengths()) {
    const auto values = random_values<unsigned>(n, n);
    for (const unsigned limit : {0U, 1U << 31, ~0U}) {
      std::vector<unsigned> expected;
      std::ranges::copy_if(values, std::back_inserter(expected), [=](unsigned v) { return v < limit; });
      CHECK(par::copy_if(par::array(values), [=] __device__(unsigned v) { return v < limit; }).to_vector() == expected);
    }
  }
}

TEST_CASE("a histogram counts what a serial loop does") {
  for (const int n : short_lengths()) {
    const auto values = random_values<std::int16_t>(n, n);
    for (const int bins : {1, 49, 8192, 30'000}) {
      CAPTURE(n, bins);
      std::vector<par::index_t> expected(bins);
      for (const int value : values) {
        if (value >= -9000 && value <= 20'400) ++expected[std::min((value + 9000) * bins / 29'400, bins - 1)];
      }
      CHECK(par::histogram(par::array(values), bins, -9000, 20'400).to_vector() == expected);
    }
  }
}

TEST_CASE("a histogram leaves out NaN and what is outside, and refuses bad bins") {
  const par::array<float> a{nan, -infinity, -0.0F, 1, 1.5F, 2, 2.5F, infinity};
  CHECK(par::histogram(a.reshape(2, 4), 2, 0, 2).to_vector() == std::vector<par::index_t>{1, 3});
  CHECK_THAT(failure_of([&] { (void)par::histogram(a, 0, 0, 1); }), mentions("1 bin or more"));
  for (const double high : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
    CHECK_THAT(failure_of([&] { (void)par::histogram(a, 4, 0, high); }), mentions("low must be below high"));
  }
}

TEST_CASE("map takes arrays and views of one shape") {
  const par::array<int> a{1, 2, 3, 4, 5, 6};
  const auto mix = [] __device__(int x, int y) { return x + y / 10.0; };
  CHECK(par::map<float>(mix, a.reshape(2, 3), a.reshape(3, 2).transposed()).to_vector() ==
        std::vector{1.1F, 2.3F, 3.5F, 4.2F, 5.4F, 6.6F});
  CHECK_THAT(failure_of([&] { (void)par::map<float>(mix, a.reshape(2, 3), a.reshape(3, 2)); }),
             mentions("2 x 3 and 3 x 2"));
}

struct checked_total {
  PAR_FN int operator()(int first, auto... others) const {
    PAR_ASSERT(first >= 0);
    return (first + ... + others);
  }
};

TEST_CASE("map takes any number of arrays, and its failure names the caller") {
  const par::array<int> a{1, 2}, bad{1, -1};
  CHECK(par::map<int>(checked_total{}, a, a, a).to_vector() == std::vector{3, 6});
  CHECK(par::map<int>(checked_total{}, a, a, a, a).to_vector() == std::vector{4, 8});
  const auto caller = mentions("the loop at " __FILE__);
  CHECK_THAT(failure_of([&] { (void)par::map<int>(checked_total{}, bad); }), caller);
  CHECK_THAT(failure_of([&] { (void)par::map<int>(checked_total{}, bad, a); }), caller);
  CHECK_THAT(failure_of([&] { (void)par::map<int>(checked_total{}, bad, a, a); }), caller);
}

TEST_CASE("algorithms leave their arrays on the device", "[device]") {
  const auto a = par::arange<float>(10'000);
  const auto moved = transfers_of([&] {
    par::sort(a);
    par::inclusive_scan(a);
    (void)par::histogram(a, 10, 0, 1);
    par::synchronize();
  });
  CHECK(moved.bytes_to_device + moved.bytes_to_host == 0);
}

TEST_CASE("halves sort and count as floats do") {
  using par::half;
  const par::array<half> halves{4, -NAN, 0.0, -INFINITY, -0.0, NAN, -2};
  CHECK(par::histogram(halves, 2, -2, 4).to_vector() == std::vector<par::index_t>{3, 1});
  const auto places = par::arange<int>(7);
  par::sort_by_key(halves, places);
  CHECK(places.slice(0, 5).to_vector() == std::vector{3, 6, 2, 4, 0});
  CHECK((std::isnan(float{halves[5]}) && std::isnan(float{halves[6]})));
}

TEST_CASE("a value lies between the edges that NumPy gives its bin") {
  for (const auto& [bins, low, high] :
       std::vector<std::tuple<int, double, double>>{{100, 0.0, 1.0}, {7, -0.3, 0.4}, {1000, 1e9, 1e9 + 1}}) {
    std::vector<double> edges, values;
    for (int k = 0; k < bins; ++k) {
      const volatile double distance = k * ((high - low) / bins);
      edges.push_back(distance + low);
      values.insert(values.end(), {edges.back(), std::nextafter(edges.back(), high), low + (high - low) * k / bins,
                                   k > 0 ? std::nextafter(edges.back(), low) : high});
    }
    std::vector<par::index_t> wanted(bins);
    for (const double value : values) ++wanted[std::ranges::upper_bound(edges, value) - edges.begin() - 1];
    CHECK(par::histogram(values, bins, low, high).to_vector() == wanted);
  }
}

TEST_CASE("keys and values may interleave, but not overlap") {
  const par::array<int, 2> pairs(std::vector<int>{3, 30, 1, 10, 2, 20}, 3, 2);
  par::sort_by_key(pairs.column(0), pairs.column(1));
  CHECK(pairs.to_vector() == std::vector{1, 10, 2, 20, 3, 30});
  const auto flat = pairs.flat();
  CHECK_THAT(failure_of([&] { par::sort_by_key(flat.slice(0, 4, 2), flat.slice(2, 6, 2)); }), mentions("overlap"));
  CHECK_THAT(failure_of([&] { par::sort_by_key(flat.slice(1, 6, 4), flat.slice(4, 6)); }), mentions("overlap"));
  CHECK_THAT(failure_of([&] { par::sort_by_key(flat.slice(0, 3), std::span(flat.data() + 2, 3)); }),
             mentions("overlap"));
}

TEST_CASE("vectors go to the algorithms and reductions as arrays do") {
  std::vector keys{3, 1, 2}, values{30, 10, 20};
  par::sort_by_key(keys, values);
  par::inclusive_scan(values);
  CHECK(values == std::vector{10, 30, 60});
  par::sort(keys, std::greater<int>{});
  par::exclusive_scan(std::span(keys), 1);
  CHECK(keys == std::vector{1, 4, 6});
  CHECK(par::sum<int>(keys) == 11);
  CHECK(par::reduce(values, 1, std::multiplies<int>{}) == 18000);
  CHECK(par::sum<double>(par::full<float>(par::ndrange(3, 4), 0.5F)) == 6);
}

}  // namespace algorithms
