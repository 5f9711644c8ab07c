// The generator: published answers, its streams and positions, and its distributions.
#include <array>

#include "reductions/samples.hpp"

namespace random_numbers {

using words = std::array<std::uint32_t, 4>;

TEST_CASE("philox4x32 gives the answers that Random123 publishes") {
  CHECK(par::philox4x32({0, 0, 0, 0}, {0, 0}) == words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(par::philox4x32({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}) ==
        words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("the seed is the key, and the position and the stream are the counter") {
  par::rng r(0x1111'2222'3333'4444, 0x5555'6666'7777'8888);
  r.skip(4 * 0x9'0000'0002);
  CHECK(words{r(), r(), r(), r()} == par::philox4x32({2, 9, 0x7777'8888, 0x5555'6666}, {0x3333'4444, 0x1111'2222}));
  static_assert(std::uniform_random_bit_generator<par::rng>);
}

TEST_CASE("skipping is the same as drawing") {
  for (int before = 0; before < 6; ++before) {
    for (int count = 0; count < 10; ++count) {
      par::rng skipping(3, 4), drawing(3, 4);
      for (int k = 0; k < before; ++k) skipping();
      skipping.skip(count);
      for (int k = 0; k < before + count; ++k) drawing();
      CHECK(words{skipping(), skipping(), skipping(), skipping()} == words{drawing(), drawing(), drawing(), drawing()});
    }
  }
}

struct draws {
  std::uint32_t word;
  float single;
  double twice, normal;
  std::int64_t small, large;
};

PAR_FN inline draws draws_for(int i) {
  par::rng r(7, i);
  return {r(), r.uniform<float>(), r.uniform<double>(), r.normal<double>(), r.below(6), r.below(par::index_t{3} << 40)};
}

TEST_CASE("a body draws what the host does, in the right distributions") {
  const int n = 40'000;
  const par::array<draws> out(n);
  par::for_each(n, [=] __device__(int i) { out[i] = draws_for(i); });
  int different = 0;
  double single = 0, twice = 0, normal = 0, squares = 0, large = 0;
  std::array<int, 6> faces{};
  for (int i = 0; i < n; ++i) {
    const draws got = out[i], here = draws_for(i);
    const bool same = got.word == here.word && got.single == here.single && got.twice == here.twice &&
                      got.small == here.small && got.large == here.large && std::abs(got.normal - here.normal) < 1e-12;
    different += same ? 0 : 1;
    single += got.single;
    twice += got.twice;
    normal += got.normal;
    squares += got.normal * got.normal;
    large += static_cast<double>(got.large);
    ++faces.at(got.small);
  }
  CHECK(different == 0);
  // Each margin is about four standard deviations.
  CHECK(single / n == Approx(0.5).margin(0.006));
  CHECK(twice / n == Approx(0.5).margin(0.006));
  CHECK(large / n / 0x3p40 == Approx(0.5).margin(0.006));
  CHECK(normal / n == Approx(0).margin(0.02));
  CHECK(squares / n == Approx(1).margin(0.03));
  for (const int count : faces) CHECK(count == Approx(n / 6.0).margin(300));
}

TEST_CASE("the highest words give a float below 1, and a finite normal", "[cpu]") {
  par::rng r(16'390'493);  // the first seed that starts with such a word
  REQUIRE(par::rng(r)() >= 0xFFFF'FF80);
  CHECK(par::rng(r).uniform<float>() == 1 - 0x1p-24F);
  CHECK(std::isfinite(r.normal<float>()));
  CHECK(r.below(1) == 0);
  CHECK_THAT(failure_of([&] { r.below(0); }), mentions("1 or more"));
}

}  // namespace random_numbers
