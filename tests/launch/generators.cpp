// seeded, this_rng and stack.
#include <thread>

#include "support/support.hpp"

namespace sharing {

/// The second number of that position's generator.
std::uint32_t second_number(std::uint64_t seed, par::index_t position) {
  par::rng numbers(seed, position);
  numbers.skip(1);
  return numbers();
}

/// It draws from a call that is not inlined.
PAR_FN PAR_DETAIL_OUT_OF_LINE std::uint32_t draw_twice() { return par::this_rng()(), par::this_rng()(); }

void check_numbers(const par::view<std::uint32_t>& drawn, std::uint64_t seed) {
  std::vector<std::uint32_t> wanted;
  wanted.reserve(drawn.size());
  for (par::index_t k = 0; k < drawn.size(); ++k) wanted.push_back(second_number(seed, k));
  CHECK(bool(drawn.to_vector() == wanted));
}

TEST_CASE("each index has the generator of its position in the space") {
  const int rows = on_simulator() ? 30 : 700, width = 500, size = rows * width;
  const par::array<std::uint32_t> drawn(size);
  const auto by_count = [] PAR_FN(int i, par::view<std::uint32_t> out) { out[i] = draw_twice(); };
  // A GPU's tuner tries another kernel at each launch.
  for (int seed = 0; seed < (par::current_device().is_gpu() ? 8 : 1); ++seed) {
    par::for_each(size, by_count, par::seeded(seed), drawn);
    check_numbers(drawn, seed);
  }
  par::record([&] { par::for_each(size, by_count, par::seeded(20), drawn); }).replay(2);
  check_numbers(drawn, 20);

  par::for_each(
      par::ndrange(par::range(2 * rows, 0, -2), par::range(5, width + 5)),
      [=] PAR_FN(int y, int x) { drawn[(rows - y / 2) * width + x - 5] = draw_twice(); }, par::seeded(21));
  check_numbers(drawn, 21);

  const par::array<int> offsets{0, 3, 3, size};
  par::for_each(par::segments(offsets), [=] PAR_FN(int, int item) { drawn[item] = draw_twice(); }, par::seeded(22));
  check_numbers(drawn, 22);

  const auto total =
      par::sum<std::uint64_t>(size, [] PAR_FN(int) { return par::this_rng()(), par::this_rng()(); }, par::seeded(22));
  CHECK(total == par::sum<std::uint64_t>(drawn));
}

TEST_CASE("a streamed loop's indices keep their generators") {
  const par::array<std::uint32_t> drawn(par::current_device().is_gpu() ? 1 << 22 : 1 << 17);
  const memory_limit limit(drawn.size() * 2);
  par::for_each(
      drawn.size(), [] PAR_FN(int i, par::view<std::uint32_t> out) { out[i] = draw_twice(); }, par::streamed(drawn),
      par::seeded(3));
  check_numbers(drawn, 3);
}

TEST_CASE("this_rng needs a seed in a body, and is each thread's own outside") {
  const par::array<std::uint32_t> drawn(4);
  CHECK_THAT(report_on_loop(4, [=] PAR_FN(int i) { drawn[i] = draw_twice(); }), mentions("par::seeded(seed)"));
  CHECK_THAT(failure_of([] { par::for_each(par::teams(4), [] PAR_FN(par::team, int) {}, par::seeded(1)); }),
             mentions("par::rng(seed, index)"));
  std::uint32_t others = 0;
  std::jthread([&] { others = draw_twice(); }).join();
  const std::uint32_t own = draw_twice();
  CHECK(own != others);
  CHECK(own != draw_twice());
}

/// The compiler cannot turn it into a loop.
PAR_FN PAR_DETAIL_OUT_OF_LINE unsigned descend(unsigned depth) {
  return depth == 0 ? 1 : descend(depth - 1) * 3 ^ depth;
}

TEST_CASE("a recursion of 64 small frames needs no setting, and stack() gives more") {
  const auto body = [] PAR_FN(unsigned depth) { return descend(depth); };
  CHECK(par::sum<unsigned>(par::range(63, 65), body) == descend(63) + descend(64));
  CHECK(par::sum<unsigned>(par::range(200, 201), body, par::stack(16 << 10)) == descend(200));
  CHECK_THAT(failure_of([] { return par::stack(1 << 20); }), mentions("512 KiB"));
}

#if defined(__linux__) && !PAR_DETAIL_GPU_COMPILER
TEST_CASE("the simulator says what stack a recursion needs", "[sim]") {
  const auto body = [](int) { return descend(3000); };
  const std::string report = failure_of([&] { return par::sum<unsigned>(2, body); });
  const std::string before = "Pass par::stack(";
  REQUIRE_THAT(report, mentions(before));
  const int bytes = std::stoi(report.substr(report.find(before) + before.size()));
  CHECK(par::sum<unsigned>(2, body, par::stack(bytes)) == 2 * descend(3000));
  CHECK_THAT(failure_of([&] { return par::sum<unsigned>(2, body, par::stack(bytes / 2)); }), mentions(before));

  // A GPU's compiler makes room for a large frame by itself.
  CHECK(par::sum<int>(2, [](int i) {
          volatile int large[20'000] = {};
          return large[i] + descend(3) > 0 ? 1 : 0;
        }) == 2);
}
#endif

}  // namespace sharing
