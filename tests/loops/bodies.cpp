// The kinds of body, and the ways that one holds its arrays.
#include <array>
#include <numeric>
#include <span>

#include "support/support.hpp"

namespace bodies {

PAR_FN void square(int i, par::view<int> out) { out[i] = i * i; }

struct scale {
  par::array<int> values;
  int factor;
  PAR_FN void operator()(int i) const { values[i] *= factor; }
};

struct particles {
  par::array<float> position, speed;
  void advance(float dt) const {
    par::for_each(position.size(), [*this, dt] __device__(int i) { position[i] += dt * speed[i]; });
  }
};

struct opaque {
  std::uint64_t bits;
};

struct table {
  int entries[200];
};

TEST_CASE("a named function, a functor and a PAR_FN lambda are bodies") {
  const par::array<int> a(4);
  par::for_each(4, par::fn<square>, a);
  par::for_each(4, scale{a, 3});
  par::for_each(4, [=] PAR_FN(int i) { a[i] += 1; });
  CHECK(a.to_vector() == std::vector{1, 4, 13, 28});
}

TEST_CASE("arrays are found inside a struct and through *this") {
  const particles cloud{{1, 2}, {10, 20}};
  cloud.advance(0.5F);
  par::for_each(2, [=] __device__(int i) { cloud.speed[i] = cloud.position[i]; });
  CHECK(cloud.speed.to_vector() == std::vector{6.0F, 12.0F});
}

TEST_CASE("values and arrays pass through as arguments") {
  const par::array<double> out(3);
  par::for_each(
      3, [] __device__(int i, char base, par::array<double> to, std::array<double, 3> from) { to[i] = base + from[i]; },
      char{2}, out, std::array{0.5, 1.5, 2.5});
  CHECK(out.to_vector() == std::vector{2.5, 3.5, 4.5});
}

TEST_CASE("a vector or a span holds the results when the call returns") {
  const std::vector<int> from{1, 2, 3};
  std::vector<int> to(5);
  par::for_each(
      3, [] __device__(int i, par::view<const int> in, par::view<int> out) { out[i] = -in[i]; }, from,
      std::span(to).subspan(1, 3));
  CHECK(to == std::vector{0, -1, -2, -3, 0});
}

TEST_CASE("one vector passed twice is one array") {
  std::vector<int> values{1, 2, 3};
  const auto twice = [] __device__(int i, par::view<int> x, par::view<int> y) {
    x[i] += 1;
    y[i] *= 10;
  };
  par::for_each(3, twice, values, values);
  CHECK(values == std::vector{20, 30, 40});
}

TEST_CASE("a body may hold a large table") {
  table squares{};
  for (int i = 0; i < 200; ++i) squares.entries[i] = i * i;
  const par::array<int> out(200);
  par::for_each(200, [=] __device__(int i) { out[i] = squares.entries[199 - i]; });
  CHECK(out[0] == 199 * 199);
  CHECK(out[198] == 1);
}

TEST_CASE("empty arrays and default handles can be captured") {
  const par::array<int> none, zero(0), out(1);
  par::for_each(1, [=] __device__(int i) { out[i] = 7 + static_cast<int>(none.size() + zero.size()); });
  CHECK(out[0] == 7);
}

TEST_CASE("brackets take one axis at a time") {
  const par::array<int, 3> cube(2, 3, 4);
  par::for_each(cube.shape(), [=] PAR_FN(int z, int y, int x) { cube[z][y][x] = 100 * z + 10 * y + x; });
  CHECK((cube(1, 2, 3) == 123 && cube[1][0][2] == 102 && cube.transposed()[3][1][0] == 13));
}

#ifdef __NVCC__
TEST_CASE("a captured span of host memory is refused before the launch", "[device]") {
  std::array<int, 3> values{};
  const par::array<std::size_t> size(1);
  const std::span<int> any(values);
  const std::span<int, 3> fixed(values);
  const std::string_view word = "word";
  // The bodies leave the elements alone, so that this test cannot fault a GPU.
  CHECK_THAT(failure_of([&] { par::for_each(1, [=] __device__(int) { size[0] = any.size(); }); }),
             mentions("a span of it"));
  CHECK_THAT(failure_of([&] { par::for_each(1, [=] __device__(int) { size[0] = fixed.size(); }); }),
             mentions("a span of it"));
  CHECK_THAT(failure_of([&] { par::for_each(1, [=] __device__(int) { size[0] = word.size(); }); }),
             mentions("a span of it"));
  const par::array<int> ours(3);
  const std::span<int> on_device(ours.device_data(), 3);
  par::for_each(1, [=] __device__(int) { size[0] = on_device.size(); });
  CHECK(size[0] == 3);
}
#endif

TEST_CASE("a host pointer as an argument is refused before the launch", "[device]") {
  std::vector<int> values(4);
  const auto store = [] __device__(int i, int* to) { to[i] = 1; };
  CHECK_THAT(failure_of([&] { par::for_each(4, store, values.data()); }), mentions("par::borrow"));
  CHECK(values == std::vector<int>(4));
}

TEST_CASE("captured numbers that look like a pointer are only numbers") {
  const int somewhere = 0;
  const opaque disguised{reinterpret_cast<std::uintptr_t>(&somewhere)};
  const par::array<std::uint64_t> out(1 << 17);
  par::for_each(out.size(), [=] __device__(int i) { out[i] = disguised.bits; });
  CHECK(out[5] == disguised.bits);
}

#if PAR_DETAIL_GPU_COMPILER
TEST_CASE("a __device__ lambda throws where there is no GPU to run it") {
  const par::array<int> a(1);
  const auto body = [=] __device__(int i) { a[i] = 1; };
  for (const par::device& other : {par::cpu(), par::simulator()}) {
    const auto guard = par::use(other);
    CHECK_THAT(failure_of<par::no_device>([&] { par::for_each(1, body); }), mentions("PAR_FN"));
  }
  CHECK(a[0] == 0);
}
#else
TEST_CASE("on the CPU, a loop inside a body runs serially, and references work", "[cpu]") {
  const par::array<int, 2> grid(50, 40);
  par::for_each(50, [&](int y) { par::for_each(40, [&](int x) { grid(y, x) = 40 * y + x; }); });
  std::vector<int> wanted(2000);
  std::iota(wanted.begin(), wanted.end(), 0);
  CHECK(grid.to_vector() == wanted);
}

TEST_CASE("a loop inside a body is an error on the simulator", "[sim]") {
  CHECK_THAT(failure_of([] { par::for_each(1, [](int) { par::for_each(1, [](int) {}); }); }),
             mentions("inside another loop"));
}
#endif

}  // namespace bodies
