// What a stencil's arrays and body may be, and the errors for what they may not.
#include "sim/faults.hpp"
#include "stencils/ways.hpp"

namespace stencils {

struct left_neighbour {
  PAR_FN int operator()(par::window<int, 2, 1> w) const { return w(0, -1); }
};

struct slope {
  float down, across;
};

TEST_CASE("the target may have another type, and a kept border is converted") {
  const par::array<std::uint8_t, 2> image(3, 40);
  par::for_each(image.shape(), [=] __device__(int y, int x) { image(y, x) = static_cast<std::uint8_t>(50 * y + x); });
  in_every_way([&] {
    const par::array<slope, 2> slopes(3, 40);
    const auto differences = []
        __device__(auto w) { return slope{(w(1, 0) - w(-1, 0)) / 2.0F, (w(0, 1) - w(0, -1)) / 2.0F}; };
    par::stencil<1>(image, slopes, par::edge::clamp, differences);
    CHECK(slopes(1, 9).down == 50);
    CHECK(slopes(2, 39).across == 0.5F);
    par::stencil<1>(image, slopes, par::edge::constant(std::uint8_t{9}), differences);
    CHECK(slopes(0, 9).down == 25);
    CHECK_THAT(failure_of([&] { par::stencil<1>(image, slopes, par::edge::keep, differences); }),
               mentions("do not convert"));
    const par::array<double, 2> shade(3, 40);
    par::stencil<1>(image, shade, par::edge::keep, [] __device__(auto w) { return w(0, 0) / 4.0; });
    CHECK(shade(1, 9) == 14.75);
    CHECK(shade(2, 9) == 109);
  });
}

TEST_CASE("a target that is overwritten does not move, unless the body holds it", "[device]") {
  const par::array<int> from{1, 2, 3}, to{10, 20, 30};
  from.prefetch();
  par::stencil<1>(from, to, par::edge::wrap, [=] __device__(auto w) { return w(1) + to[w.index(0)]; });
  CHECK(to.to_vector() == std::vector{12, 23, 31});
  to[0] = 5;
  const auto moved =
      transfers_of([&] { par::stencil<1>(from, to, par::edge::wrap, [] __device__(auto w) { return w(1); }); });
  CHECK(moved.bytes_to_device == 0);
  CHECK(to.to_vector() == std::vector{2, 3, 1});
}

TEST_CASE("parts of one array may be the source and the target, if they share no element") {
  const par::array<int, 2> u = par::array<int, 2>(par::arange<int>(48).to_vector(), 4, 12).named("u");
  const auto columns = [&](int first, int last, int step = 1) {
    return u.slice(par::range(4), par::range(first, last, step));
  };
  const auto shift = [](const auto& from, const auto& to) {
    par::stencil<1>(from, to, par::edge::wrap, left_neighbour{});
  };
  shift(columns(0, 6), columns(6, 12));
  CHECK(u.row(1).to_vector() == std::vector{12, 13, 14, 15, 16, 17, 17, 12, 13, 14, 15, 16});
  shift(columns(0, 12, 2), columns(11, 0, -2));
  CHECK(u(1, 11) == 15);
  for (const auto& to : {columns(5, 11), columns(11, 0, -2), columns(0, 6)}) {
    CHECK_THAT(failure_of([&] { shift(columns(0, 6), to); }),
               mentions("array \"u\" of size 4 x 6") && mentions("overlap"));
  }
  CHECK(u(1, 11) == 15);
}

TEST_CASE("bad sizes and counts are named, and change nothing") {
  const par::array<int, 2> u = par::full<int>(par::ndrange(2, 3), 7), tall(3, 2);
  CHECK_THAT(failure_of([&] { par::stencil<1>(u, tall, par::edge::wrap, left_neighbour{}); }),
             mentions("from size 2 x 3 to size 3 x 2") && mentions("rules.cpp"));
  const auto steps = [&](const auto& count) {
    return failure_of([&] { par::iterate<1>(u, count, par::edge::constant(0), left_neighbour{}); });
  };
  CHECK_THAT(steps(-2), mentions("cannot take -2 steps"));
  CHECK_THAT(steps(par::until{-1, 5}), mentions("until{-1, 5, 16}"));
  CHECK_THAT(steps(par::until{1, -5}), mentions("until{1, -5, 16}"));
  CHECK_THAT(steps(par::until{1, 5, 0}), mentions("until{1, 5, 0}"));
  CHECK(u.to_vector() == std::vector(6, 7));
  const par::array<int, 2> nothing(0, 5);
  par::stencil<1>(nothing, nothing, par::edge::wrap, left_neighbour{});
  CHECK(par::iterate<1>(nothing, par::until{0, 99}, par::edge::wrap, left_neighbour{}).change == 0);
}

TEST_CASE("a slice takes one range for each axis") {
  const auto u = par::arange<int>(12).reshape(3, 4);
  CHECK(u.slice(par::range(1, 3), par::range(3, 0, -2)).to_vector() == std::vector{7, 5, 11, 9});
  CHECK(u.slice(par::range(3), par::range(4, 4)).shape() == par::ndrange(3, 0));
  CHECK_THAT(failure_of([&] { u.slice(par::range(3), par::range(2, 5)); }),
             mentions("range(2, 5) does not fit axis 1"));
  CHECK_THAT(failure_of([&] { u.slice(par::range(2, 1), par::range(4)); }),
             mentions("range(2, 1) does not fit axis 0"));
}

TEST_CASE("without room for its second array, iterate leaves the first as it was", "[sim]") {
  const auto u = par::full<int>(par::ndrange(16, 100), 7);
  par::synchronize();
  par::detail::sim::inject_fault(par::detail::sim::operation::allocation, 1);
  CHECK_THAT(failure_of<par::out_of_memory>([&] { par::iterate<1>(u, 9, par::edge::constant(0), left_neighbour{}); }),
             mentions("rules.cpp"));
  CHECK(par::detail::sim::clear_fault());
  CHECK(std::ranges::count(u, 7) == u.size());
}

TEST_CASE("steps can be recorded, and replayed") {
  const par::array<int, 2> u(2, 50);
  u(1, 0) = 1;
  const par::graph three = par::record([&] { par::iterate<1>(u, 3, par::edge::wrap, left_neighbour{}); });
  three.replay(14);
  CHECK(u(1, 42) == 1);
  CHECK(std::ranges::count(u, 1) == 1);
}

TEST_CASE("a failed check in a stencil names its element") {
  const par::array<int, 2> u(40, 300);
  u(21, 130) = 1;
  const auto check = [] __device__(auto w) {
    PAR_ASSERT(w(0, 0) != 2);
    return 2 * w(0, -1);
  };
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::iterate<1>(u, 2, par::edge::keep, check); }),
             mentions("at index (21, 131)"));
  const par::array<int, 2> on_border(40, 300), to(40, 300);
  on_border(39, 290) = 2;
  CHECK_THAT(failure_of<par::kernel_error>([&] { par::stencil<1>(on_border, to, par::edge::wrap, check); }),
             mentions("at index (39, 290)"));
}

TEST_CASE("the host names an offset beyond the radius", "[host]") {
  const par::array<int, 2> u(5, 5);
  CHECK_THAT(failure_of<par::kernel_error>(
                 [&] { par::iterate<1>(u, 1, par::edge::keep, [] __device__(auto w) { return w(0, w(0, 0) - 2); }); }),
             mentions("offset -2 on axis 1") && mentions("radius of 1"));
}

TEST_CASE("the simulator names a body that writes, reads the array that it steps, or reads what is unwritten",
          "[sim]") {
  const auto u = par::array<int>(8).named("u"), seen = par::array<int>(8).named("seen");
  const auto report = [&](const auto& body) {
    return failure_of<par::kernel_error>([&] { par::iterate<1>(u, 2, par::edge::wrap, body); });
  };
  CHECK_THAT(report([=] __device__(auto w) { return seen[w.index(0)] += 1; }),
             mentions("body writes") && mentions("seen"));
  CHECK_THAT(report([=] __device__(auto w) { return u[w.index(0)]; }), mentions("the array that it steps"));
  CHECK(report([=] __device__(auto w) { return w(1) + seen[w.index(0)] + static_cast<int>(u.size()); }).empty());
  CHECK_THAT(failure_of<par::kernel_error>([&] {
               par::stencil<1>(par::empty<int>(8), u, par::edge::wrap, [] __device__(auto w) { return w(0); });
             }),
             mentions("written"));
}

TEST_CASE("a body with an atomic is refused, since it may run more than once") {
  const par::array<int, 2> u(70, 70), v(70, 70);
  const par::array<int> calls(1);
  const auto counting = [=] __device__(auto w) { return par::atomic_add(calls[0], 1) + w(0, 0); };
  CHECK_THAT(failure_of([&] { par::iterate<1>(u, 16, par::edge::clamp, counting); }), mentions("uses an atomic"));
  CHECK_THAT(failure_of([&] { par::stencil<1>(u, v, par::edge::wrap, counting); }), mentions("par::count_if"));
  CHECK(calls[0] == 0);
}

struct left_one {
  template <class T>
  PAR_FN double operator()(par::window<T, 1, 1> w) const {
    return w(-1);
  }
};

template <class From, class Constant>
double seen_outside(Constant value) {
  const par::array<double> to(3);
  par::stencil<1>(par::array<From>(3), to, par::edge::constant(value), left_one{});
  return to[0];
}

TEST_CASE("an edge's constant is seen as it was given, or is refused") {
  CHECK((seen_outside<std::uint8_t>(255) == 255 && seen_outside<std::uint8_t>(7.0) == 7));
  CHECK((seen_outside<float>(0.1) == 0.1F && seen_outside<float>(INFINITY) == INFINITY));
  for (const double beyond : {-1.0, 256.0, 0.5, double{NAN}, double{INFINITY}}) {
    CHECK_THAT(failure_of([&] { seen_outside<std::uint8_t>(beyond); }), mentions("edge::constant is"));
  }
  CHECK_THAT(failure_of([] { seen_outside<float>(1e300); }), mentions("cannot hold"));
}

}  // namespace stencils
