// The forces between all pairs of bodies as a plain loop, against a kernel with tiles in shared memory.
#include <par/par.hpp>

#include "harness/contest.hpp"
#include "harness/cuda.hpp"

namespace {

constexpr int tile = 256;

struct body {
  float x, y, z, mass;
};
struct force {
  float x, y, z;
};

__device__ void attract(force& total, const body& own, const body& other) {
  const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
  const float near = rsqrtf(x * x + y * y + z * z + 0.01F), pull = other.mass * near * near * near;
  total = {total.x + x * pull, total.y + y * pull, total.z + z * pull};
}

/// `n` is a multiple of the tile.
__global__ void in_tiles(const float4* __restrict__ bodies, force* __restrict__ forces, int n) {
  __shared__ float4 some[tile];
  const auto as_body = [](float4 each) { return body{each.x, each.y, each.z, each.w}; };
  const body own = as_body(bodies[blockIdx.x * tile + threadIdx.x]);
  force total{};
  for (int first = 0; first < n; first += tile) {
    some[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 32
    for (const float4 other : some) attract(total, own, as_body(other));
    __syncthreads();
  }
  forces[blockIdx.x * tile + threadIdx.x] = total;
}

void compare(int n) {
  const par::array<body> bodies(n);
  const par::array<force> forces(n);
  par::for_each(n, [=] __device__(int i) {
    par::rng random(1, i);
    bodies[i] = {random.uniform<float>(), random.uniform<float>(), random.uniform<float>(), 1};
  });
  const auto by_hand = [&] {
    in_tiles<<<n / tile, tile>>>(reinterpret_cast<const float4*>(bodies.read_only().device_data()),
                                 forces.device_data(), n);
  };
  const auto pull = [=] __device__(int i) {
    force total{};
    for (int j = 0; j < n; ++j) attract(total, bodies[i], bodies[j]);
    forces[i] = total;
  };
  by_hand();
  const bench::checker agrees = [&, wanted = forces.get(n - 1).y](const bench::action& run) {
    return forces.fill({}), run(), std::abs(forces.get(n - 1).y / wanted - 1) < 1e-4;
  };
  bench::contest peers("n-body", n, 0, bench::wait_for_gpu);
  peers.enter("par", [&] { par::for_each(n, pull); }, agrees);
  peers.enter("hand-written", by_hand, agrees);
  peers.run();
}

}  // namespace

void bench::suite() {
  if (!is_wanted("n-body")) return;
  for (const int n : {1 << 15, 1 << 17}) compare(n);
}
