// Bodies that only move memory, on arrays of 1 GiB.
#include <cub/device/device_transform.cuh>

#include "harness/gpu_peers.hpp"

namespace bench {

/// The body as a function of values, which is the form that CUB's fastest path needs.
template <class Body, class T>
struct on_values {
  __device__ T operator()(T first, T second = {}) const {
    T result = first;
    Body{}(0, &first, &second, &result);
    return result;
  }
};

template <class Body, class T>
void stream(const std::string& work) {
  if (!is_wanted(work)) return;
  constexpr int count = (1 << 30) / sizeof(T);
  gpu_contest<Body, T> peers(work, {{count}});
  const T* const first = std::is_same_v<Body, increment> ? peers.c.get() : peers.a.get();
  peers.enter_raw("CUB transform", [&] {
    if constexpr (Body::streams == 3) {
      check(cub::DeviceTransform::Transform(cuda::std::tuple(first, peers.b.get()), peers.c.get(), count,
                                            on_values<Body, T>{}));
    } else {
      check(cub::DeviceTransform::Transform(first, peers.c.get(), count, on_values<Body, T>{}));
    }
  });
  peers.enter_copy();
  peers.run();
}

void suite() {
  stream<add, std::uint8_t>("add u8");
  stream<add, std::uint16_t>("add u16");
  stream<add, float>("add f32");
  stream<add, double>("add f64");
  stream<increment, std::uint8_t>("increment u8");
  stream<increment, float>("increment f32");
  stream<increment, double>("increment f64");
  stream<copy, double>("copy f64");
  stream<mul, double>("mul f64");
  stream<triad, double>("triad f64");
}

}  // namespace bench
