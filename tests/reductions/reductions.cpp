// The order of a reduction, the types that it takes, and how it fails.
#include <array>
#include <numeric>
#include <thread>

#include "reductions/samples.hpp"

namespace reductions {
using namespace samples;

/// The documented order, written the obvious way.
template <class T>
T sum_in_pairs(std::vector<T> level) {
  while (level.size() > 1) {
    std::vector<T> next;
    for (std::size_t k = 0; k < level.size(); k += 2) {
      next.push_back(k + 1 < level.size() ? level[k] + level[k + 1] : level[k]);
    }
    level = next;
  }
  return level.at(0);
}

struct product {
  par::array<const float> a, b;
  PAR_FN float operator()(int i) const { return a[i] * b[i]; }
};

TEST_CASE("a sum of products has the bits of adding the rounded products in pairs") {
  std::vector<int> all = lengths();
  if (par::current_device().is_gpu()) all.push_back(20'000'003);
  for (const int n : all) {
    CAPTURE(n);
    const auto a = random_values<float>(n + 1, n), b = random_values<float>(n + 1, n + 1);
    std::vector<float> products(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) products[i] = a[i] * b[i];
    const product body{par::array(a), par::array(b)};
    CHECK(same_bits(par::sum<float>(n, body), sum_in_pairs<float>({products.begin(), products.end() - 1})));
    CHECK(same_bits(par::sum<float>(par::range(1, n + 1), body),
                    sum_in_pairs<float>({products.begin() + 1, products.end()})));
    CHECK(same_bits(par::sum<float>(par::range(n, -1, -1), body),
                    sum_in_pairs<float>({products.rbegin(), products.rend()})));
  }
}

TEST_CASE("pairs of doubles cross the ends of rows") {
  for (const int width : {3, 64, 101}) {
    CAPTURE(width);
    const auto values = random_values<double>(width * (on_simulator() ? 7 : 701), width);
    const par::array<const double, 2> u(values, std::ssize(values) / width, width);
    CHECK(
        same_bits(par::sum<double>(u.shape(), [=] __device__(int y, int x) { return u(y, x); }), sum_in_pairs(values)));
  }
}

TEST_CASE("lower positions are always on the left, and the identity is used once") {
  std::vector<int> all = lengths();
  std::mt19937 random(1);
  for (int k = 0; k < 20; ++k) all.push_back(static_cast<int>(random() % (on_simulator() ? 5000 : 1'500'000)));
  for (const int n : all) {
    for (const int first : {-8, 3}) {
      CAPTURE(n, first);
      affine serial{3, 5};
      for (int i = first; i < first + n; ++i) serial = compose{}(serial, affine_for(i));
      CHECK(par::reduce(par::range(first, first + n), affine{3, 5}, compose{}, par::fn<affine_for>) == serial);
    }
  }
}

TEST_CASE("a space with several axes is reduced in row-major order") {
  const auto body = [] __device__(int z, int y, int x) { return affine_for(z * 1'000'003 + y * 1009 + x); };
  for (const int width : {1, 37, on_simulator() ? 100 : 9001}) {
    affine serial{1, 0};
    for (int z = 0; z < 5; ++z) {
      for (int y = 20; y > -3; y -= 2) {
        for (int x = 0; x < width; ++x) serial = compose{}(serial, affine_for(z * 1'000'003 + y * 1009 + x));
      }
    }
    CHECK(par::reduce(par::ndrange(5, par::range(20, -3, -2), width), affine{1, 0}, compose{}, body) == serial);
  }
}

struct alignas(32) tally {
  PAR_FN explicit tally(int bin) : counts{} {
    if (bin >= 0) counts[bin] = 1;
  }
  std::array<int, 50> counts;
};

TEST_CASE("a value may be large, over-aligned and without a default constructor") {
  const int n = on_simulator() ? 5000 : 300'000;
  const auto merge = [] __device__(tally a, const tally& b) {
    for (int k = 0; k < 50; ++k) a.counts[k] += b.counts[k];
    return a;
  };
  const tally total = par::reduce(n, tally(-1), merge, [] __device__(int i) { return tally(i % 50); });
  for (const int count : total.counts) CHECK(count == n / 50);
}

TEST_CASE("an integer sum wraps around") {
  const auto values = random_values<std::int8_t>(5001, 2);
  const int wide = std::accumulate(values.begin(), values.end(), 0);
  CHECK(par::sum<std::int8_t>(values.size(), items_of(values)) == static_cast<std::int8_t>(wide));
}

TEST_CASE("a body may write arrays and vectors, and runs once for each index") {
  const int n = on_simulator() ? 3000 : 700'001;
  const par::array<int> visits(n);
  std::vector<int> doubled(n);
  const auto body = [=] __device__(int i, par::view<int> out) {
    visits[i] += 1;
    return out[i] = 2 * i;
  };
  CHECK(par::sum<par::index_t>(n, body, doubled) == par::index_t{n} * (n - 1));
  CHECK(doubled.back() == 2 * (n - 1));
  CHECK(visits.to_vector() == std::vector(n, 1));
}

TEST_CASE("the operation may hold arrays") {
  const par::array<int> weights{4, 9, 2, 7};
  const auto heavier = [=] __device__(int a, int b) { return weights[b] > weights[a] ? b : a; };
  CHECK(par::reduce(4, 0, heavier, [] __device__(int i) { return i; }) == 1);
}

TEST_CASE("an empty space gives the identity") {
  CHECK(par::reduce(par::range(5, 2), affine{3, 5}, compose{}, par::fn<affine_for>) == affine{3, 5});
  CHECK(same_bits(par::sum<float>(-1, product{}), 0.0F));
}

struct all_but {
  int refused;
  PAR_FN int operator()(int i) const {
    PAR_ASSERT(i != refused, "not this one");
    return 1;
  }
};

TEST_CASE("a failed body gives an error with its index, and the next reduction is right") {
  for (const int n : {100, 5000, on_simulator() ? 6000 : 1 << 20}) {
    for (const int refused : {0, 77, n - 1}) {
      CHECK_THAT(failure_of<par::kernel_error>([&] { (void)par::sum<int>(n, all_but{refused}); }),
                 mentions("not this one") && mentions("at index " + std::to_string(refused) + " "));
      CHECK(par::sum<int>(n, all_but{-1}) == n);
    }
  }
}

TEST_CASE("a result throws the failure of the loop that it depends on") {
  const par::array<int> ones(9);
  const auto fill = [=] __device__(int i) { ones[i] = all_but{3}(i); };
  CHECK_THROWS_AS((par::for_each(9, fill), (void)par::sum<int>(ones)), par::kernel_error);
}

TEST_CASE("a reduction refuses an index that its body cannot take, and a recording") {
  CHECK_THAT(failure_of([] { (void)par::sum<int>(par::index_t{1} << 32, all_but{-1}); }), mentions("par::index_t"));
  CHECK_THAT(failure_of([] { (void)par::record([] { (void)par::sum<int>(9, all_but{-1}); }); }),
             mentions("inside par::record"));
}

TEST_CASE("host threads that share a stream each get their own result") {
  const par::stream shared;
  std::array<int, 4> wrong{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(wrong.size());
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        const auto guard = par::use(t < 2 ? shared : par::current_stream());
        for (int n = 1000 * t; n < 1000 * t + 50; ++n) wrong.at(t) += par::sum<int>(n, all_but{-1}) != n ? 1 : 0;
      });
    }
  }
  CHECK(wrong == std::array<int, 4>{});
}

#if PAR_DETAIL_GPU_COMPILER
TEST_CASE("a space may have more than 2^32 indices", "[gpu]") {
  const par::index_t height = 70'001, width = 65'537;
  const auto n = static_cast<std::uint64_t>(height * width);
  const std::uint64_t triangle = (n - 1) / 2 * n;
  CHECK(par::sum<std::uint64_t>(n, [] __device__(par::index_t i) { return i; }) == triangle);
  CHECK(par::sum<std::uint64_t>(par::ndrange(height, width), [=] __device__(int y, int x) { return y * width + x; }) ==
        triangle);
}
#else
TEST_CASE("a reduction inside a body runs on the CPU", "[cpu]") {
  CHECK(par::sum<int>(100, [](int n) { return par::sum<int>(n, all_but{-1}); }) == 4950);
}

TEST_CASE("a body's own exception reaches the caller", "[host]") {
  CHECK_THROWS_AS(par::sum<int>(9000, [](int i) { return i == 8000 ? throw std::range_error("mine") : 0; }),
                  std::range_error);
}
#endif

}  // namespace reductions
