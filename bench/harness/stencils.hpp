// The stencils that every peer runs, and the windows through which the peers see their grids.
#pragma once

#include <cmath>
#include <cstdint>
#include <par/stencil.hpp>

#include "harness/bodies.hpp"

namespace grids {

template <class T>
struct heat {
  PAR_FN T operator()(auto w) const {
    return w(0, 0) + T(0.2) * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4 * w(0, 0));
  }
};

struct nine_point {
  PAR_FN float operator()(auto w) const {
    return 0.25F * w(0, 0) + 0.125F * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1)) +
           0.0625F * (w(-1, -1) + w(-1, 1) + w(1, -1) + w(1, 1));
  }
};

struct heat_3d {
  PAR_FN float operator()(auto w) const {
    return 0.4F * w(0, 0, 0) + 0.1F * (w(-1, 0, 0) + w(1, 0, 0) + w(0, -1, 0) + w(0, 1, 0) + w(0, 0, -1) + w(0, 0, 1));
  }
};

struct life {
  PAR_FN std::uint8_t operator()(auto w) const {
    const int around = w(-1, -1) + w(-1, 0) + w(-1, 1) + w(0, -1) + w(0, 1) + w(1, -1) + w(1, 0) + w(1, 1);
    return around == 3 || (around == 2 && w(0, 0));
  }
};

struct height {
  float now, before;
};

/// `Map` is an array, or a peer's own.
template <class Map>
struct wave {
  Map speed;
  PAR_FN height operator()(auto w) const {
    const float bend = w(-1, 0).now + w(1, 0).now + w(0, -1).now + w(0, 1).now - 4 * w(0, 0).now;
    return {2 * w(0, 0).now - w(0, 0).before + speed(w.index(0), w.index(1)) * bend, w(0, 0).now};
  }
};

struct pixel {
  std::uint8_t red, green, blue;
};

/// The binomial weights 1 4 6 4 1 along both axes.
struct blur {
  PAR_FN pixel operator()(auto w) const {
    int red = 128, green = 128, blue = 128;
    for (int dy = -2; dy <= 2; ++dy) {
      for (int dx = -2; dx <= 2; ++dx) {
        const int share = weight(dy) * weight(dx);
        const pixel near = w(dy, dx);
        red += share * near.red, green += share * near.green, blue += share * near.blue;
      }
    }
    return {static_cast<std::uint8_t>(red >> 8), static_cast<std::uint8_t>(green >> 8),
            static_cast<std::uint8_t>(blue >> 8)};
  }
  PAR_FN static int weight(int offset) { return offset == 0 ? 6 : offset * offset == 1 ? 4 : 1; }
};

template <class T>
PAR_FN T first_value(std::int64_t position) {
  const std::uint32_t bits = bench::body_traits<1, 1>::scramble(position);
  if constexpr (std::is_same_v<T, height>) {
    return {static_cast<float>(bits % 97), static_cast<float>(bits % 97)};
  } else if constexpr (std::is_same_v<T, pixel>) {
    return {static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8),
            static_cast<std::uint8_t>(bits >> 16)};
  } else {
    return static_cast<T>(bits % (sizeof(T) == 1 ? 2 : 97));
  }
}

template <class T, int Rank>
struct first_values {
  par::view<T, Rank> u;
  PAR_FN void operator()(auto... at) const {
    std::int64_t position = 0;
    ((position = position * 100'003 + at), ...);
    u(at...) = first_value<T>(position);
  }
};

template <class T, int Rank>
void reset(const par::view<T, Rank>& u) {
  par::for_each(u.shape(), first_values<T, Rank>{u});
}

/// Fused multiply-adds may fall differently in two kernels.
PAR_FN inline bool is_close(double a, double b) { return std::abs(a - b) < 0.01; }
PAR_FN inline bool is_close(height a, height b) { return is_close(a.now, b.now); }
PAR_FN inline bool is_close(pixel a, pixel b) { return a.red == b.red && a.green == b.green && a.blue == b.blue; }

template <class T, int Rank>
struct differs {
  par::view<const T, Rank> one, other;
  PAR_FN bool operator()(auto... at) const { return !is_close(one(at...), other(at...)); }
};

template <class T, int Rank>
bool agree(const par::view<T, Rank>& one, const par::view<T, Rank>& other) {
  return par::count_if(one.shape(), differs<T, Rank>{one, other}) == 0;
}

/// A cube or a square of plain memory, as a hand-written loop reads it.
template <class T>
struct raw_window {
  const T* centre;
  int side, y, x;
  PAR_FN T operator()(int dy, int dx) const { return centre[dy * side + dx]; }
  PAR_FN T operator()(int dz, int dy, int dx) const { return centre[(dz * side + dy) * side + dx]; }
  PAR_FN int index(int axis) const { return axis == 0 ? y : x; }
};

/// The edge rules written out, for checking.
template <class T, int Rank, class Body>
struct by_the_rule {
  par::view<const T, Rank> from;
  par::view<T, Rank> to;
  Body body;
  /// -1 for a border of zeros.
  int rule;

  struct window {
    const by_the_rule& of;
    par::index_t at[Rank];
    PAR_FN par::index_t index(int axis) const { return at[axis]; }
    PAR_FN T operator()(auto... offsets) const {
      par::index_t seen[] = {offsets...};
      for (int axis = 0; axis < Rank; ++axis) {
        const par::index_t size = of.from.extent(axis), k = seen[axis] += at[axis];
        if (k >= 0 && k < size) continue;
        if (of.rule < 0) return T{};
        if (of.rule == par::edge::wrap) seen[axis] = (k + size) % size;
        if (of.rule == par::edge::clamp) seen[axis] = k < 0 ? 0 : size - 1;
        if (of.rule == par::edge::mirror) seen[axis] = k < 0 ? -k : 2 * size - 2 - k;
      }
      if constexpr (Rank == 2) return of.from(seen[0], seen[1]);
      if constexpr (Rank == 3) return of.from(seen[0], seen[1], seen[2]);
    }
  };

  // In line, each of a loop's kernels would take seconds to compile.
  [[gnu::noinline]] PAR_FN void operator()(auto... at) const {
    int axis = 0;
    bool on_border = false;
    ((on_border |= at == 0 || at == from.extent(axis) - 1, ++axis), ...);
    to(at...) = on_border && rule == par::edge::keep ? from(at...) : body(window{*this, {at...}});
  }
};

/// What `steps` single steps make of the first values.
template <class T, int Rank, class Body>
par::view<T, Rank> expected(const par::ndrange<Rank>& shape, int steps, int rule, const Body& body) {
  par::view<T, Rank> from = par::empty<T>(shape), to = par::empty<T>(shape);
  reset(from);
  for (; steps > 0; --steps, std::swap(from, to))
    par::for_each(shape, by_the_rule<T, Rank, Body>{from, to, body, rule});
  return from;
}

template <int Rank>
par::ndrange<Rank> cube(int side) {
  if constexpr (Rank == 2) return {side, side};
  if constexpr (Rank == 3) return {side, side, side};
}

}  // namespace grids
