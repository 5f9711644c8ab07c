// What a peer's loop is made of: a box of indices, and a body with restrict pointers.
#pragma once

#include <par/par.hpp>

namespace programs {

using in = const double* __restrict;
using out = double* __restrict;
using indices = const int* __restrict;

#ifdef __CUDACC__
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

/// The address stays good while the array stays where the benchmark runs.
template <class T, int Rank>
T* raw(const par::array<T, Rank>& array) {
  return on_gpu ? array.device_data() : array.data();
}

template <class T>
T* raw(T* pointer) {
  return pointer;
}

struct filling {
  double* values;
  double value;
  __device__ void operator()(int i) const { values[i] = value; }
};

template <class Body, class T>
struct with_pointer {
  Body body;
  T* pointer;

  template <class... Before>
  PAR_DETAIL_INLINE __device__ auto operator()(Before... before) const {
    return body(before..., pointer);
  }
};

template <class Body>
Body on(const Body& body) {
  return body;
}

/// A function of indices, which calls `body(indices..., the arrays' pointers...)`.
template <class Body, class First, class... Rest>
auto on(const Body& body, const First& first, const Rest&... rest) {
  const auto inner = on(body, rest...);
  return with_pointer<std::remove_const_t<decltype(inner)>, std::remove_pointer_t<decltype(raw(first))>>{inner,
                                                                                                         raw(first)};
}

template <int Rank>
struct box {
  explicit box(const par::ndrange<Rank>& space) {
    for (int axis = 0; axis < Rank; ++axis) {
      first[axis] = static_cast<int>(space.axis(axis).first());
      count[axis] = static_cast<int>(space.extent(axis));
    }
  }

  PAR_FN int width() const { return count[Rank - 1]; }
  PAR_FN int rows() const { return Rank == 2 ? count[0] : count[0] * count[1]; }

  /// Calls `body` at a position, counted from the box's corner.
  template <class Body>
  PAR_DETAIL_INLINE __device__ void call(const Body& body, [[maybe_unused]] int z, int y, int x) const {
    if constexpr (Rank == 2) {
      body(first[0] + y, first[1] + x);
    } else {
      body(first[0] + z, first[1] + y, first[2] + x);
    }
  }

  int first[Rank], count[Rank];
};

}  // namespace programs
