// Results along an axis, or of a whole space, that stay on the device. Repeats let a GPU's tuner try each plan.
#include "support/support.hpp"
#include "support/trees.hpp"

#include <span>

namespace lines {

using trees::affine;

std::vector<par::ndrange<2>> shapes() {
  std::vector<par::ndrange<2>> all{{1, 1}, {3, 0}, {0, 2}, {37, 5}, {2, 1028}, {1301, 3}};
  if (!on_simulator()) all.insert(all.end(), {{3, 100'004}, {70'001, 12}, {600, 2051}, {1027, 1024}});
  return all;
}

TEST_CASE("each line has the bits of par::sum, and its items keep their order") {
  for (const par::ndrange<2>& shape : shapes()) {
    const par::index_t h = shape[0], w = shape[1];
    const par::array<float, 2> u(shape);
    par::for_each(shape, [=] __device__(int y, int x) { u(y, x) = trees::uneven(y * w + x); });
    for (const int axis : {0, 1}) {
      CAPTURE(h, w, axis);
      const par::index_t count = axis == 0 ? w : h, length = axis == 0 ? h : w, step = axis == 0 ? w : 1;
      std::vector<float> wanted(count);
      std::vector<affine> chains(count);
      for (par::index_t k = 0; k < count; ++k) {
        const par::index_t first = axis == 0 ? k : k * w;
        wanted[k] = trees::pairwise(first, length, step);
        chains[k] = trees::composed(first, first + length * step, step);
      }
      for (int round = 0; round < (par::current_device().is_gpu() ? 6 : 2); ++round) {
        const auto sums = par::full<float>(count, -1);
        std::vector<affine> found(count);
        par::sum_into(sums, par::along(axis, shape), [=] __device__(int y, int x) { return u(y, x); });
        par::reduce_into(found, par::along(axis, shape), affine{1, 0}, trees::compose{},
                         [=] __device__(int y, int x) { return trees::step_at(y * w + x); });
        REQUIRE(sums.to_vector() == wanted);
        REQUIRE(found == chains);
      }
    }
  }
}

TEST_CASE("any axis of three may be reduced, with steps, to the index on that axis") {
  const par::ndrange space(par::range(10, 16, 2), par::range(-1, 3), par::range(9, 4, -1));
  const auto distance = [] __device__(int z, int y, int x) { return (z - 12) * (z - 12) + (y - x + 6) * (y - x + 6); };
  const par::array<int, 2> over_z(4, 5), over_y(3, 5), over_x(3, 4);
  par::argmin_into(over_z, par::along(0, space), distance);
  par::argmin_into(over_y, par::along(1, space), distance);
  par::argmin_into(over_x, par::along(2, space), distance);
  CHECK(over_z.to_vector() == std::vector<int>(20, 12));
  CHECK(over_y.row(2).to_vector() == std::vector{2, 2, 1, 0, -1});
  CHECK(over_x.row(1).to_vector() == std::vector{5, 6, 7, 8});
}

TEST_CASE("a plain space has one result, which a recording can wait for") {
  const par::array<double> total(1);
  const auto term = [] __device__(int i) { return trees::uneven(i); };
  for (const int n : {1, 0, 5000, on_simulator() ? 9 : 3'000'001}) {
    par::sum_into<float>(total, n, term);
    CHECK(total[0] == trees::pairwise(0, n));
  }
  const par::array<int> done(1), steps(1);
  const auto count = [=] __device__(int) { done[0] = ++steps[0] % 7 == 0 ? 1 : 0; };
  const par::graph step = par::record([&] {
    par::sum_into<float>(total, 70'000, term);
    par::for_each(1, count);
  });
  CHECK((step.replay_until(done, 0) == 0 && step.replay_until(done, 3) == 3 && step.replay_until(done, 100) == 4));
  CHECK((step.replay_until(done, 100) == 7 && steps[0] == 14 && total[0] == trees::pairwise(0, 70'000)));
  if (par::current_device().vendor() == "NVIDIA") {
    steps.fill(0);
    par::synchronize();
    // The host looks at the flag once, and not after each step.
    CHECK(transfers_of([&] { step.replay_until(done, 100); }).bytes_to_host == sizeof(int));
  }
  CHECK_THAT(failure_of([&] { step.replay_until(par::array<int>(2), 1); }), mentions("this one has 2"));
}

TEST_CASE("replay_until reads a flag of any size, and stops at a failure") {
  const par::array<char> flags{1, 1, 1, 0, 1};
  const par::array<int> steps(1);
  const auto count = [=] __device__(int) {
    flags[3] = ++steps[0] == 5 ? 1 : 0;
    PAR_ASSERT(steps[0] != 8, "unlucky");
  };
  const par::graph step = par::record([&] { par::for_each(1, count); });
  CHECK(step.replay_until(flags.slice(3, 4), 100) == 5);
  CHECK_THAT(failure_of([&] { step.replay_until(flags.slice(3, 4), 100); }), mentions("unlucky"));
  CHECK(steps[0] == 8);
}

TEST_CASE("a wrong output, axis or value is named, and the next result is right") {
  const par::array<int> out(5);
  const par::ndrange shape(5, 3000);
  const auto checked = [] __device__(int y, int x, int bad) {
    PAR_ASSERT(y * 3000 + x != bad, "unlucky");
    return 1;
  };
  CHECK_THAT(failure_of([&] { par::sum_into(out, par::along(0, shape), checked, 0); }),
             mentions("3000") && mentions("shape 5"));
  CHECK_THAT(failure_of([&] { par::sum_into(out, shape, checked, 0); }), mentions("one result"));
  CHECK_THAT(failure_of([&] { static_cast<void>(par::along(2, shape)); }), mentions("axis 2"));
  CHECK_THAT(failure_of([&] { par::sum_into(out, par::along(1, shape), checked, 6007); }),
             mentions("unlucky") && mentions("(2, 7)"));
  CHECK_THAT(failure_of([&] { par::sum_into(out.slice(0, 1), shape, checked, 0); }), mentions("unlucky"));
  par::sum_into(out.slice(0, 1), shape, checked, -1);
  CHECK(out[0] == 15'000);
}

struct element_at {
  PAR_FN int operator()(int /*row*/, int k, par::view<const int> values) const { return values[k]; }
};

TEST_CASE("a body reads the output as it was before the call") {
  const int n = on_simulator() ? 20 : 300;
  const par::ndrange square(n, n);
  const auto x = par::full<int>(n, 1);
  const auto step = [=] { par::sum_into(x, par::along(1, square), element_at{}, x); };
  step();
  CHECK(x.to_vector() == std::vector<int>(n, n));
  par::record(step).replay(2);
  CHECK(x.to_vector() == std::vector<int>(n, n * n * n));

  std::vector<int> mine(n + 1, 1);
  par::sum_into(std::span(mine).first(n), par::along(1, square), element_at{}, std::span(mine).last(n));
  CHECK((mine.front() == n && mine[n - 1] == n && mine.back() == 1));

  const par::array<int> offsets{0, 2, 3}, captured{1, 2};
  par::sum_into(captured, par::segments(offsets), [=] __device__(int, int k) { return captured[k % 2] * 10; });
  CHECK(captured.to_vector() == std::vector{30, 10});
}

}  // namespace lines
