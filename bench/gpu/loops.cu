// Stencils, scattered reads, heavy bodies and awkward shapes.
#include "harness/gpu_peers.hpp"

namespace bench {

template <class Body, class T>
void loop(const std::string& work, extents<Body::rank> shape) {
  if (!is_wanted(work)) return;
  gpu_contest<Body, T> peers(work, {shape});
  if (Body::streams > 0) peers.enter_copy();
  peers.run();
}

void suite() {
  loop<heat, float>("heat f32", {16384, 16384});
  loop<heat, float>("heat f32, odd sides", {10001, 10001});
  loop<heat, float>("heat f32, small", {1024, 1024});
  loop<life, std::uint8_t>("life u8", {16384, 16384});
  loop<heat_3d, float>("heat 3-D f32", {640, 640, 640});
  loop<smooth, float>("stencil 1-D f32", {1 << 28});
  loop<transpose, float>("transpose f32", {16384, 16384});
  loop<gather, int>("gather i32", {1 << 26});
  loop<polynomial, float>("polynomial f32", {1 << 26});
  loop<collatz, int>("collatz i32", {1 << 24});
  loop<add_2d, float>("add 2-D f32", {16384, 16384});
  loop<add_2d, float>("add 2-D f32, 3 columns", {1 << 26, 3});
  loop<tint, std::uint8_t>("tint u8, 3 channels", {8192, 8192, 3});
  loop<asserting_add, float>("add f32 with an assert", {1 << 28});
}

}  // namespace bench
