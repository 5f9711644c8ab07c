// Every rank, radius, edge and count of steps, against a serial loop.
#include <array>
#include <cmath>
#include <cstdint>
#include <random>

#include "stencils/ways.hpp"

namespace stencils {

using place = std::array<int, 3>;

struct three_bytes {
  std::uint8_t part[3];
  three_bytes() = default;
  PAR_FN explicit three_bytes(unsigned bits)
      : part{static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8),
             static_cast<std::uint8_t>(bits >> 16)} {}
  PAR_FN explicit operator unsigned() const { return part[0] + 256U * part[1] + 65536U * part[2]; }
  bool operator==(const three_bytes&) const = default;
};

/// Each neighbour, and each index, has a weight of its own.
template <class T, int Rank, int Radius>
struct mix {
  template <class Window>
  PAR_FN T operator()(const Window& w) const {
    constexpr int back = Rank > 2 ? Radius : 0, up = Rank > 1 ? Radius : 0;
    unsigned total = 0;
    for (int axis = 0; axis < Rank; ++axis) total = total * 1021 + static_cast<unsigned>(w.index(axis));
    for (int dz = -back; dz <= back; ++dz) {
      for (int dy = -up; dy <= up; ++dy) {
        for (int dx = -Radius; dx <= Radius; ++dx) {
          if constexpr (Rank == 1) total = total * 3 + static_cast<unsigned>(w(dx));
          if constexpr (Rank == 2) total = total * 3 + static_cast<unsigned>(w(dy, dx));
          if constexpr (Rank == 3) total = total * 3 + static_cast<unsigned>(w(dz, dy, dx));
        }
      }
    }
    return static_cast<T>(total ^ total >> 9);
  }
};

constexpr int filled = -1;
constexpr unsigned filler = 77;

/// The last `Rank` sizes are the grid's.
template <class T, int Rank>
struct serial_window {
  const std::vector<T>& values;
  place size, at;
  int rule;

  PAR_FN par::index_t index([[maybe_unused]] int axis) const { return at[3 - Rank + axis]; }
  template <class... Offsets>
  PAR_FN T operator()([[maybe_unused]] Offsets... offsets) const {
#if PAR_DETAIL_DEVICE_PASS
    return T(0);
#else
    place seen = at;
    int axis = 3 - Rank, position = 0;
    ((seen[axis++] += offsets), ...);
    for (axis = 0; axis < 3; ++axis) {
      const int n = size[axis], period = rule == par::edge::wrap ? n : std::max(2 * n - 2, 1);
      const int folded = (seen[axis] % period + period) % period, clamped = std::clamp(seen[axis], 0, n - 1);
      if (rule == filled && clamped != seen[axis]) return T(filler);
      const bool folds = rule == par::edge::wrap || rule == par::edge::mirror;
      position = position * n + (!folds ? clamped : folded < n ? folded : period - folded);
    }
    return values[position];
#endif
  }
};

template <class T, int Rank, int Radius>
std::vector<T> serial_step(const std::vector<T>& from, const place& size, int rule) {
  std::vector<T> to = from;
  for (int position = 0; position < std::ssize(from); ++position) {
    const place at{position / size[2] / size[1], position / size[2] % size[1], position % size[2]};
    bool is_kept = false;
    for (int axis = 3 - Rank; axis < 3; ++axis) is_kept |= at[axis] < Radius || at[axis] >= size[axis] - Radius;
    if (rule != par::edge::keep || !is_kept)
      to[position] = mix<T, Rank, Radius>{}(serial_window<T, Rank>{from, size, at, rule});
  }
  return to;
}

enum class fit { whole, inset, backwards };

/// A view of that size, and the array that it lies in.
template <class T, int Rank>
std::pair<par::view<T, Rank>, par::view<T, Rank>> grid_of(const place& size, fit kind) {
  return [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    const auto along = [&](int axis) {
      const int n = size[3 - Rank + axis];
      return kind == fit::whole ? par::range(n) : kind == fit::inset ? par::range(1, n + 1) : par::range(2 * n, 0, -2);
    };
    const auto room = [&](int n) { return kind == fit::whole ? n : kind == fit::inset ? n + 2 : 2 * n + 1; };
    const par::view<T, Rank> all = par::array<T, Rank>(room(size[3 - Rank + Axes])...);
    return std::pair(all.slice(along(Axes)...), all);
  }(std::make_integer_sequence<int, Rank>{});
}

template <class T, int Rank, int Radius>
unsigned compare(const place& size, int rule, int steps, fit kind) {
  CAPTURE(sizeof(T), Rank, Radius, size[0], size[1], size[2], rule, steps, static_cast<int>(kind));
  std::mt19937 random(static_cast<unsigned>(size[2] + steps));
  std::vector<T> start(static_cast<std::size_t>(size[0] * size[1] * size[2]));
  for (T& value : start) value = static_cast<T>(static_cast<unsigned>(random()));
  const std::vector<T> once = serial_step<T, Rank, Radius>(start, size, rule);
  std::vector<T> wanted = steps > 0 ? once : start;
  for (int step = 1; step < steps; ++step) wanted = serial_step<T, Rank, Radius>(wanted, size, rule);

  const par::detail::edge_of<T> edge = rule == filled ? par::detail::edge_of<T>(par::edge::constant(filler))
                                                      : par::detail::edge_of<T>(static_cast<par::edge::rule>(rule));
  return in_every_way([&] {
    const auto [u, around_u] = grid_of<T, Rank>(size, kind);
    const auto [to, around_to] = grid_of<T, Rank>(size, kind);
    par::copy(start, u);
    par::stencil<Radius>(u, to, edge, mix<T, Rank, Radius>{});
    par::iterate<Radius>(u, steps, edge, mix<T, Rank, Radius>{});
    // Bools, so that a failure does not print every element.
    CHECK(bool(to.to_vector() == once));
    CHECK(bool(u.to_vector() == wanted));
    const auto count_set = [](const auto& all) { return std::ssize(all) - std::ranges::count(all, T(0)); };
    CHECK(count_set(around_to.to_vector()) == count_set(once));
    CHECK(count_set(around_u.to_vector()) == count_set(wanted));
  });
}

/// `large` is enough for every GPU kernel to take several parts. The `wanted` kernels have to take it.
template <class T, int Rank, int Radius>
void compare_all(const place& large, unsigned wanted = every_kernel) {
  CAPTURE(sizeof(T), Rank, Radius);
  unsigned ran = 0;
  std::mt19937 random(Rank * 10 + Radius);
  const auto up_to = [&](int most) { return static_cast<int>(random() % static_cast<unsigned>(most)) + 1; };
  const bool is_gpu = par::current_device().is_gpu();
  for (int rule = filled; rule <= par::edge::mirror; ++rule) {
    for (const int longest : {2, 5, Rank == 1 ? 300 : Rank == 2 ? 24 : 9}) {
      const place size{Rank > 2 ? up_to(longest) : 1, Rank > 1 ? up_to(longest) : 1, up_to(longest)};
      compare<T, Rank, Radius>(size, rule, longest == 5 && Rank == 1 ? 131 : up_to(8) - 1,
                               static_cast<fit>(up_to(3) - 1));
    }
    if (on_simulator()) continue;
    const auto kind = static_cast<fit>((rule + 1) % 2);
    ran |= compare<T, Rank, Radius>({large[0], large[1], large[2] + (rule == par::edge::wrap ? 3 : 0)}, rule,
                                    is_gpu ? 8 + up_to(12) : 1 + up_to(4), kind);
  }
  require_kernels(ran, wanted);
}

TEST_CASE("stencils of one axis agree with a serial loop") {
  compare_all<unsigned, 1, 1>({1, 1, 9000}, tile_kernel | 1U << par::detail::wide_step);
  compare_all<std::uint16_t, 1, 15>({1, 1, 5000}, tile_kernel);
}

TEST_CASE("stencils of two axes agree with a serial loop") {
  compare_all<std::uint64_t, 2, 1>({1, 45, 280});
  compare_all<std::uint8_t, 2, 1>({1, 31, 560});
  compare_all<unsigned, 2, 2>({1, 40, 264});
  compare_all<three_bytes, 2, 1>({1, 33, 260}, tile_kernel);
  compare_all<unsigned, 2, 0>({1, 20, 100}, step_kernels);
}

TEST_CASE("rows of many cache lines agree with a serial loop, wherever they start", "[cpu]") {
  for (const int rule : {par::edge::keep, par::edge::wrap, par::edge::mirror}) {
    compare<std::uint64_t, 2, 1>({1, 4, 20'000}, rule, 6, rule == par::edge::keep ? fit::inset : fit::whole);
  }
}

TEST_CASE("stencils of three axes agree with a serial loop") {
  compare_all<unsigned, 3, 1>(par::current_device().is_gpu() ? place{17, 37, 140} : place{17, 15, 40});
}

TEST_CASE("a body sees only the windows that single steps show it") {
  const int height = on_simulator() ? 9 : 90, width = on_simulator() ? 11 : 300;
  const par::array<int> strange(1);
  in_every_way([&] {
    // Each element counts its steps in units of a million, beside its place.
    const par::array<int, 2> u(height, width);
    par::for_each(u.shape(), [=] __device__(int y, int x) { u(y, x) = y * 1000 + x; });
    par::iterate<1>(u, 16, par::edge::wrap, [=] __device__(auto w) {
      const int y = static_cast<int>(w.index(0)), x = static_cast<int>(w.index(1)), age = w(0, 0) - y * 1000 - x;
      if (age % 1'000'000 != 0 || w(-1, -1) != age + (y + height - 1) % height * 1000 + (x + width - 1) % width ||
          w(1, 1) != age + (y + 1) % height * 1000 + (x + 1) % width) {
        strange[0] = 1;
      }
      return w(0, 0) + 1'000'000;
    });
    CHECK(u(height - 1, 7) == 16'000'007 + (height - 1) * 1000);
    CHECK(strange[0] == 0);
  });
}

struct halve {
  PAR_FN float operator()(par::window<float, 2, 1> w) const { return w(0, 0) / 2; }
};

TEST_CASE("until finds the last step's largest change, wherever it is") {
  const int height = on_simulator() ? 5 : 60, width = on_simulator() ? 7 : 280;
  in_every_way([&] {
    for (const auto& [y, x] :
         std::vector<std::pair<int, int>>{{0, 0}, {height / 2, width / 2}, {height - 1, width - 2}}) {
      const par::array<float, 2> u(height, width);
      u(y, x) = -0x1p40F;
      u(1, 1) = INFINITY;
      const auto early = par::iterate<1>(u, par::until{1, 21, 8}, par::edge::clamp, halve{});
      CHECK(early.steps == 21);
      CHECK(early.change == 0x1p19);
      const auto end = par::iterate<1>(u, par::until{1, 1000, 3}, par::edge::clamp, halve{});
      CHECK(end.steps == 21);
      CHECK(end.change == 0.25);
      CHECK(u(y, x) == -0.25F);

      u(y, x) = NAN;
      const auto ruined = par::iterate<1>(u, par::until{0, 1000}, par::edge::clamp, halve{});
      CHECK(ruined.steps == 16);
      CHECK(std::isnan(ruined.change));
    }
  });
}

struct halve_any {
  template <int Rank>
  PAR_FN float operator()(par::window<float, Rank, 1> w) const {
    if constexpr (Rank == 2) return w(0, 0) / 2;
    if constexpr (Rank == 3) return w(0, 0, 0) / 2;
  }
};

TEST_CASE("until passes over a NaN in a kept border") {
  const int side = on_simulator() ? 4 : par::current_device().is_gpu() ? 140 : 20;
  const auto check = [](const auto& u) {
    u.fill(NAN);
    [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
      u.slice(par::range(1, u.extent(Axes) - 1)...).fill(0x1p20F);
    }(std::make_integer_sequence<int, std::remove_cvref_t<decltype(u)>::rank()>{});
    const auto end = par::iterate<1>(u, par::until{1, 1000, 12}, par::edge::keep, halve_any{});
    CHECK((end.steps == 24 && end.change == 0x1p-4));
  };
  in_every_way([&] {
    check(par::array<float, 2>(side, 2 * side));
    check(par::array<float, 3>(on_simulator() ? 3 : side / 3, side, side));
  });
}

TEST_CASE("until measures integers exactly, and takes no step if none is allowed") {
  const par::array<std::int8_t> u{-128, 0, 127};
  const auto flip = [] __device__(auto w) { return ~w(0); };
  const auto none = par::iterate<1>(u, par::until{0, 0}, par::edge::wrap, flip);
  CHECK(none.steps == 0);
  CHECK(par::iterate<1>(u, par::until{254, 5}, par::edge::wrap, flip).change == 255);
  CHECK(u.to_vector() == std::vector<std::int8_t>{127, -1, -128});
}

}  // namespace stencils
