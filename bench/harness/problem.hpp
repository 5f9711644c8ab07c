// A body at one size: its space, its arrays as the peers see them, and its right answers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <par/par.hpp>
#include <tuple>

#include "harness/bodies.hpp"

namespace bench {

template <int Rank>
struct extents {
  int along[Rank];

  PAR_FN std::int64_t size(int border = 0) const {
    std::int64_t product = 1;
    for (const int count : along) product *= count - 2 * border;
    return product;
  }

  /// In 32 bits, as a kernel written by hand would have it.
  template <class... Indices>
  PAR_FN int position_of(Indices... indices) const {
    int position = 0, axis = 0;
    ((position = position * along[axis++] + indices), ...);
    return position;
  }
};

/// A bare pointer with a shape.
template <class T, int Rank>
struct raw_array {
  T* data;
  extents<Rank> shape;

  PAR_FN T& operator[](int i) const { return data[i]; }
  template <class... Indices>
  PAR_FN T& operator()(Indices... indices) const {
    return data[shape.position_of(indices...)];
  }
};

template <class T>
PAR_FN bool agree(T found, T wanted) {
  // A compiler may fuse a multiplication and an addition.
  const double allowed = std::is_floating_point_v<T> ? 1e-4 * (wanted < 0 ? -1.0 : 1.0) * wanted : 0;
  return found >= wanted - allowed && found <= wanted + allowed;
}

template <class Body, class T>
struct problem {
  static constexpr int rank = Body::rank;
  extents<rank> shape;

  double bytes() const { return static_cast<double>(shape.size()) * Body::streams * sizeof(T); }
  PAR_FN T initial(int which, std::int64_t position) const {
    return Body::template initial<T>(which, position, shape.size());
  }

  par::ndrange<rank> space(int border = Body::border) const {
    return std::apply([=](auto... counts) { return par::ndrange<rank>(par::range(border, counts - border)...); },
                      std::to_array(shape.along));
  }

  struct initialise {
    problem of;
    int which;
    par::view<T> values;
    PAR_FN void operator()(par::index_t i) const { values[i] = of.initial(which, i); }
  };
  void reset(int which, const par::array<T, rank>& values) const {
    par::for_each(values.size(), initialise{*this, which, values.flat()});
  }
  par::array<T, rank> make(int which) const {
    const par::array<T, rank> values = par::empty<T>(space(0));
    reset(which, values);
    return values;
  }

  /// What one run leaves at `position` of `c`, worked out on the host with no arrays at all.
  T answer(std::int64_t position) const {
    T result = initial(2, position);
    std::array<int, rank> index{};
    for (int axis = rank - 1; axis >= 0; position /= shape.along[axis--]) {
      index[axis] = static_cast<int>(position % shape.along[axis]);
      if (index[axis] < Body::border || index[axis] >= shape.along[axis] - Body::border) return result;
    }
    std::apply([&](auto... at) { Body{}(at..., formula{*this, 0}, formula{*this, 1}, slot{result}); }, index);
    return result;
  }

 private:
  struct formula {
    const problem& of;
    int which;
    PAR_FN T operator[](int i) const { return of.initial(which, i); }
    PAR_FN T operator()(auto... indices) const { return of.initial(which, of.shape.position_of(indices...)); }
  };
  struct slot {
    T& value;
    PAR_FN T& operator[](int /*i*/) const { return value; }
    PAR_FN T& operator()(auto... /*indices*/) const { return value; }
  };
};

}  // namespace bench
