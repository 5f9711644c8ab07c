// Stencils, against a copy, the same body in for_each, and a hand-written kernel for each step.
#include "harness/contest.hpp"
#include "harness/cuda.hpp"
#include "harness/stencils.hpp"

namespace {

using namespace grids;

template <class T, int Rank, class Body>
__global__ void by_hand(const T* __restrict__ from, T* __restrict__ to, int side, Body body) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x), z = static_cast<int>(blockIdx.z);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y), i = (z * side + y) * side + x;
  if (x >= side || y >= side) return;
  const bool on_border = x == 0 || y == 0 || x == side - 1 || y == side - 1 || (Rank == 3 && (z == 0 || z == side - 1));
  to[i] = on_border ? from[i] : body(raw_window<T>{from + i, side, y, x});
}

struct raw_map {
  const float* first;
  int side;
  __device__ float operator()(int y, int x) const { return first[y * side + x]; }
};

/// The inside of the grid, as it is written without stencil.hpp.
template <class T, int Rank, class Body>
struct in_for_each {
  par::array<const T, Rank> from;
  par::array<T, Rank> to;
  Body body;
  __device__ void operator()(int y, int x) const
    requires(Rank == 2)
  {
    to(y, x) = body([&](int dy, int dx) { return from(y + dy, x + dx); });
  }
  __device__ void operator()(int z, int y, int x) const
    requires(Rank == 3)
  {
    to(z, y, x) = body([&](int dz, int dy, int dx) { return from(z + dz, y + dy, x + dx); });
  }
};

/// Odd sides, rows with a pitch, and a start that is not aligned. It has as many elements, to 0.05%.
template <class T, int Rank>
par::view<T, Rank> awkward(int side) {
  const par::range less(1, side), more(1, side + 2);
  if constexpr (Rank == 2) return par::array<T, 2>(side, side + 3).slice(less, more);
  if constexpr (Rank == 3) return par::array<T, 3>(side, side, side + 3).slice(par::range(side), less, more);
}

template <class T, int Rank>
par::view<T, Rank> inside(const par::view<T, Rank>& u) {
  const par::range most(1, u.extent(0) - 1);
  if constexpr (Rank == 2) return u.slice(most, most);
  if constexpr (Rank == 3) return u.slice(most, most, most);
}

template <class T, int Rank, class Body>
void one_step(const std::string& work, int side, const Body& body) {
  if (!bench::is_wanted(work)) return;
  const auto shape = cube<Rank>(side);
  const par::array<T, Rank> from(shape), to(shape);
  const auto odd_from = awkward<T, Rank>(side), odd_to = awkward<T, Rank>(side);
  reset<T, Rank>(from), reset(odd_from);
  const auto follows = [&](par::view<T, Rank> out, int rule, int steps = 1) {
    return [=](const bench::action& run) {
      return out.fill(7), run(), agree(out, expected<T>(out.shape(), steps, rule, body));
    };
  };
  bench::contest contest(work, from.size(), 2.0 * sizeof(T) * static_cast<double>(from.size()), bench::wait_for_gpu);
  for (const auto& [name, rule] :
       {std::pair{"par", par::edge::keep}, std::pair{"par, clamp", par::edge::clamp},
        std::pair{"par, wrap", par::edge::wrap}, std::pair{"par, mirror", par::edge::mirror}}) {
    contest.enter(name, [&, rule = rule] { par::stencil<1>(from, to, rule, body); }, follows(to, rule));
  }
  contest.enter("par, constant", [&] { par::stencil<1>(from, to, par::edge::constant(0), body); }, follows(to, -1));
  contest.enter(
      "par, unaligned", [&] { par::stencil<1>(odd_from, odd_to, par::edge::keep, body); },
      follows(odd_to, par::edge::keep));
  const par::range most(1, side - 1);
  contest.enter(
      "par, for_each",
      [&] {
        if constexpr (Rank == 2) par::for_each(par::ndrange(most, most), in_for_each<T, Rank, Body>{from, to, body});
        if constexpr (Rank == 3)
          par::for_each(par::ndrange(most, most, most), in_for_each<T, Rank, Body>{from, to, body});
      },
      [&](const bench::action& run) {
        return to.fill(7), run(), agree(inside<T, Rank>(to), inside(expected<T>(shape, 1, par::edge::keep, body)));
      });
  const auto copy = [&] {
    bench::check(cudaMemcpyAsync(to.device_data(), from.read_only().device_data(), sizeof(T) * from.size(),
                                 cudaMemcpyDeviceToDevice));
  };
  contest.enter("copy", copy, follows(to, par::edge::keep, 0));
  contest.run();
}

template <class T, int Rank, class Body, class RawBody>
void many_steps(const std::string& work, int side, int steps, const Body& body, const RawBody& raw_body) {
  if (!bench::is_wanted(work)) return;
  const auto shape = cube<Rank>(side);
  const par::array<T, Rank> u(shape), spare(shape);
  const auto odd = awkward<T, Rank>(side);
  reset<T, Rank>(u), reset(odd);
  const auto follows = [&](par::view<T, Rank> out, int rule) {
    return [=](const bench::action& run) {
      return reset(out), run(), agree(out, expected<T>(out.shape(), steps, rule, body));
    };
  };
  const auto hand_written = [&] {
    T *from = u.device_data(), *to = spare.device_data();
    const dim3 blocks((side + 31) / 32, (side + 7) / 8, Rank == 3 ? side : 1);
    for (int step = 0; step < steps; ++step, std::swap(from, to)) {
      by_hand<T, Rank><<<blocks, dim3(32, 8)>>>(from, to, side, raw_body);
    }
  };
  bench::contest contest(work, steps, 0, bench::wait_for_gpu);
  contest.enter("par", [&] { par::iterate<1>(u, steps, par::edge::keep, body); }, follows(u, par::edge::keep));
  contest.enter(
      "par, mirror", [&] { par::iterate<1>(u, steps, par::edge::mirror, body); }, follows(u, par::edge::mirror));
  contest.enter(
      "par, unaligned", [&] { par::iterate<1>(odd, steps, par::edge::keep, body); }, follows(odd, par::edge::keep));
  if constexpr (std::is_floating_point_v<T>) {
    const auto to_the_end = [&] {
      if (par::iterate<1>(u, par::until{0, steps}, par::edge::keep, body).steps < steps) {
        throw std::runtime_error("the grid settled, so the time is not that of all its steps");
      }
    };
    if (steps < 100) contest.enter("par, until", to_the_end, follows(u, par::edge::keep));
  }
  contest.enter("CUDA", hand_written, follows(u, par::edge::keep));
  contest.run();
}

void waves(int side) {
  if (!bench::is_wanted("iterate wave")) return;
  const par::array<const float, 2> speed = par::full<float>(par::ndrange(side, side + 1), 0.25F);
  const par::array<const float, 2> square = par::full<float>(par::ndrange(side, side), 0.25F);
  many_steps<height, 2>("iterate wave", side, 48, wave<par::array<const float, 2>>{speed},
                        wave<raw_map>{{square.device_data(), side}});
}

void blurring() {
  if (!bench::is_wanted("blur 4K")) return;
  const par::array<pixel, 2> from(2160, 3840), to(from.shape());
  reset<pixel, 2>(from);
  bench::contest contest("blur 4K", from.size(), 6.0 * static_cast<double>(from.size()), bench::wait_for_gpu);
  contest.enter(
      "par", [&] { par::stencil<2>(from, to, par::edge::mirror, blur{}); },
      [&](const bench::action& run) {
        return to.fill({}), run(), agree<pixel, 2>(to, expected<pixel>(to.shape(), 1, par::edge::mirror, blur{}));
      });
  contest.run();
}

}  // namespace

void bench::suite() {
  constexpr int side = 16384;
  one_step<float, 2>("stencil heat f32", side, grids::heat<float>{});
  one_step<std::uint8_t, 2>("stencil life u8", side, grids::life{});
  one_step<float, 3>("stencil heat 3-D", 640, grids::heat_3d{});
  many_steps<float, 2>("iterate heat f32", side, 48, grids::heat<float>{}, grids::heat<float>{});
  many_steps<float, 2>("iterate nine-point f32", side, 48, grids::nine_point{}, grids::nine_point{});
  many_steps<double, 2>("iterate heat f64", side, 48, grids::heat<double>{}, grids::heat<double>{});
  many_steps<std::uint8_t, 2>("iterate life u8", side, 48, grids::life{}, grids::life{});
  many_steps<float, 3>("iterate heat 3-D", 640, 48, grids::heat_3d{}, grids::heat_3d{});
  many_steps<float, 2>("iterate small heat", 256, 10'000, grids::heat<float>{}, grids::heat<float>{});
  waves(side);
  blurring();
}
