// product_into, against serial loops. Small whole numbers keep every sum exact.
#include <par/half.hpp>
#include <par/product.hpp>
#include <random>

#include "support/support.hpp"
#include "support/trees.hpp"

namespace products {

using trees::affine;

/// Calls `check` with each of a GPU's kernels, and then with the tuner's choice.
template <class Check>
void for_each_kernel(const Check& check) {
  for (int kernel = par::current_device().is_gpu() ? par::detail::product_kernel_count - 1 : -1; kernel >= -1;
       --kernel) {
    CAPTURE(kernel);
    const par::detail::value_scope forced(par::detail::forced_product_kernel, kernel);
    check();
  }
}

/// Of 1 to 9, inside a larger table of zeros: plain, transposed, with gaps or backwards.
template <class T>
par::view<T, 2> random_table(int rows, int columns, std::mt19937& random) {
  const auto layout = random() % 4;
  if (layout == 0) std::swap(rows, columns);
  const par::array<T, 2> whole(rows + 1, 2 * columns + 4);
  const par::view<T, 2> part = whole.slice(layout == 1 ? par::range(rows, 0, -1) : par::range(rows),
                                           layout == 2 ? par::range(1, 2 * columns + 1, 2) : par::range(columns));
  for (T& each : part) each = static_cast<T>(1 + random() % 9);
  return layout == 0 ? part.transposed() : part;
}

template <class T>
std::vector<T> serial_product(const auto& a, const auto& b, T identity, const auto& step) {
  const auto left = a.to_vector();
  const auto right = b.to_vector();
  const par::index_t height = a.extent(0), depth = a.extent(1), width = b.extent(1);
  std::vector<T> totals(height * width, identity);
  for (par::index_t at = 0; at < height * width; ++at) {
    for (par::index_t k = 0; k < depth; ++k)
      totals[at] = step(totals[at], left[at / width * depth + k], right[k * width + at % width]);
  }
  return totals;
}

struct sizes {
  int height, depth, width;
};

std::vector<sizes> some_sizes() {
  if (on_simulator()) return {{1, 1, 1}, {5, 0, 4}, {0, 3, 2}, {7, 9, 18}, {2, 700, 3}};
  return {{1, 1, 1},     {5, 0, 4},   {0, 3, 2},    {131, 37, 150}, {256, 64, 128},
          {3, 5000, 20}, {700, 3, 5}, {65, 513, 1}, {33, 16, 260},  {770, 300, 760}};
}

struct distance {
  PAR_FN float operator()(float p, float q) const {
    PAR_ASSERT(p > 0 && q > 0, "padding");
    return (p - q) * (p - q);
  }
};

TEST_CASE("a product of any sizes and strides is that of the serial loops, and sees no padding") {
  std::mt19937 random(3);
  for (const auto [height, depth, width] : some_sizes()) {
    CAPTURE(height, depth, width);
    const auto a = random_table<float>(height, depth, random), b = random_table<float>(depth, width, random);
    const auto sums = serial_product(a, b, 0.0F, [](float total, float p, float q) { return total + p * q; });
    const auto distances =
        serial_product(a, b, 0.0F, [](float total, float p, float q) { return total + (p - q) * (p - q); });
    for_each_kernel([&] {
      const auto out = random_table<float>(height, width, random);
      par::product_into(out, a, b);
      REQUIRE(bool(out.to_vector() == sums));
      par::product_into(out, a, b, distance{});
      REQUIRE(bool(out.to_vector() == distances));
    });
  }
}

struct affine_term {
  PAR_FN affine operator()(short p, double q) const {
    return {2 * static_cast<unsigned>(p) + 1, static_cast<unsigned>(q)};
  }
};

TEST_CASE("an operation that does not commute gets its terms in order, and its identity once") {
  std::mt19937 random(4);
  for (const auto [height, depth, width] : some_sizes()) {
    if (height > 300) continue;
    CAPTURE(height, depth, width);
    const auto a = random_table<short>(height, depth, random);
    const auto b = random_table<double>(depth, width, random);
    const affine start{3, 5};
    const auto wanted = serial_product(
        a, b, start, [](affine total, short p, double q) { return trees::compose{}(total, affine_term{}(p, q)); });
    for_each_kernel([&] {
      const par::array<affine, 2> out(height, width);
      par::product_into(out, a, b, start, trees::compose{}, affine_term{});
      REQUIRE(bool(out.to_vector() == wanted));
    });
  }
}

TEST_CASE("every kernel gives the same bits") {
  const par::array<float, 2> a(on_simulator() ? 4 : 150, 600), out(a.extent(0), a.extent(0));
  par::for_each(a.size(), [=] __device__(int i) { a.flat()[i] = trees::uneven(i); });
  par::product_into(out, a, a.transposed());
  const std::vector<float> first = out.to_vector();
  for_each_kernel([&] { REQUIRE((par::product_into(out, a, a.transposed()), out.to_vector() == first)); });
}

TEST_CASE("a batch has a product for each item, and a table of two axes serves them all") {
  std::mt19937 random(5);
  for (const int depth : {10, 600}) {
    const auto a = random_table<float>(3 * 5, depth, random).clone().reshape(3, 5, depth);
    const auto b = random_table<float>(3 * depth, 4, random).clone().reshape(3, depth, 4);
    const par::array<float, 3> out(3, 5, 4), with_one(3, 5, 4);
    for_each_kernel([&] {
      par::product_into(out, a, b), par::product_into(with_one, a, b.row(2));
      const auto step = [](float total, float p, float q) { return total + p * q; };
      for (int z = 0; z < 3; ++z) {
        REQUIRE(out.row(z).to_vector() == serial_product(a.row(z), b.row(z), 0.0F, step));
        REQUIRE(with_one.row(z).to_vector() == serial_product(a.row(z), b.row(2), 0.0F, step));
      }
    });
  }
}

TEST_CASE("the output may be an operand, in a recording too") {
  const int n = on_simulator() ? 9 : 200;
  const auto paths = par::full<float>(par::ndrange(n, n), 1e9F);
  for (int at = 0; at < n; ++at) paths(at, at) = 0, paths(at, (at + 1) % n) = 1;
  par::record([&] {
    par::product_into(
        paths, paths, paths, 1e9F, [] __device__(float p, float q) { return std::min(p, q); },
        [] __device__(float p, float q) { return p + q; });
  }).replay(8);
  CHECK(par::all_of(paths.shape(),
                    [=] __device__(int y, int x) { return paths(y, x) == static_cast<float>((x - y + n) % n); }));
}

TEST_CASE("narrow types add up in wider ones, and a total that does not fit is an error") {
  const auto ones = par::full<par::half>(par::ndrange(1, 4096), par::half(1.0F));
  const par::array<par::half, 2> total(1, 1);
  par::product_into(total, ones, ones.transposed());
  CHECK(static_cast<float>(total(0, 0)) == 4096);

  const auto hundreds = par::full<signed char>(par::ndrange(1, 3), 100);
  const par::array<signed char, 2> small(1, 1);
  CHECK_THAT(failure_of([&] { par::product_into(small, hundreds, hundreds.transposed()); }),
             mentions("does not fit") && mentions("products.cpp"));
}

TEST_CASE("bad shapes are named, and leave the output alone") {
  const auto out = par::full<float>(par::ndrange(2, 2), 7);
  const auto refusal = [&](const auto& a, const auto& b) { return failure_of([&] { par::product_into(out, a, b); }); };
  using table = par::array<float, 2>;
  CHECK_THAT(refusal(table(2, 3), table(4, 2)),
             mentions("3 columns") && mentions("4 rows") && mentions("products.cpp"));
  CHECK_THAT(refusal(table(5, 3), table(3, 2)), mentions("needs 5 rows and 2 columns"));
  CHECK_THAT(refusal(par::array<float, 3>(6, 2, 3), table(3, 2)), mentions("A batch needs"));
  CHECK(out.to_vector() == std::vector<float>(4, 7));
}

}  // namespace products
