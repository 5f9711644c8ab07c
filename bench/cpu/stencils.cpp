// Stencils on the CPU, against OpenMP and OpenCV.
#ifdef HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

#include "harness/contest.hpp"
#include "harness/stencils.hpp"

namespace {

using namespace grids;

/// The steps are even in number.
template <class T, int Rank, class Body>
void many_steps(const std::string& work, int side, int steps, const Body& body) {
  if (!bench::is_wanted(work)) return;
  const par::array<T, Rank> u(cube<Rank>(side)), spare(u.shape());
  reset<T, Rank>(u);
  const auto rows = [side, body](const T* __restrict from, T* __restrict to, int z, int y) {
    for (int x = 1, i = (z * side + y) * side + 1; x < side - 1; ++x, ++i)
      to[i] = body(raw_window<T>{from + i, side, y, x});
  };
  const int first_plane = Rank == 3 ? 1 : 0, end_plane = Rank == 3 ? side - 1 : 1;
  reset<T, Rank>(spare);
  for (int step = 0; step < steps; ++step) {
    par::for_each(par::ndrange(par::range(first_plane, end_plane), par::range(1, side - 1)),
                  [=, from = (step % 2 == 0 ? u : spare).data(), to = (step % 2 == 0 ? spare : u).data()](
                      int z, int y) { rows(from, to, z, y); });
  }
  const auto wanted = u.clone();
  const auto is_right = [&](const bench::action& run) {
    return reset<T, Rank>(u), reset<T, Rank>(spare), run(), agree<T, Rank>(u, wanted);
  };
  bench::contest contest(work, steps, 0);
  contest.let_pools_rest();
  contest.enter("par", [&] { par::iterate<1>(u, steps, par::edge::keep, body); }, is_right);
#ifdef _OPENMP
  const auto with_openmp = [&] {
    T *from = u.data(), *to = spare.data();
    for (int step = 0; step < steps; ++step, std::swap(from, to)) {
#pragma omp parallel for collapse(2) firstprivate(from, to, side)
      for (int z = first_plane; z < end_plane; ++z) {
        for (int y = 1; y < side - 1; ++y) rows(from, to, z, y);
      }
    }
  };
  contest.enter("OpenMP", with_openmp, is_right);
#endif
  contest.run();
}

void blurring() {
  if (!bench::is_wanted("CPU blur 4K")) return;
  const par::array<pixel, 2> from(2160, 3840), to(from.shape());
  reset<pixel, 2>(from);
  const auto wanted = expected<pixel>(to.shape(), 1, par::edge::mirror, blur{});
  bench::contest contest("CPU blur 4K", from.size(), 6.0 * static_cast<double>(from.size()));
  contest.let_pools_rest();
  // OpenCV may round a half the other way.
  const auto is_right = [&](const bench::action& run) {
    to.fill({}), run();
    return par::count_if(to.shape(), [=](int y, int x) { return std::abs(to(y, x).blue - wanted(y, x).blue) > 1; }) ==
           0;
  };
  contest.enter("par", [&] { par::stencil<2>(from, to, par::edge::mirror, blur{}); }, is_right);
#ifdef HAS_OPENCV
  const cv::Mat source(2160, 3840, CV_8UC3, from.data()), weights = cv::Mat_<float>({1, 4, 6, 4, 1}) / 16;
  const cv::Mat square = weights * weights.t();
  cv::Mat target(2160, 3840, CV_8UC3, to.data());
  contest.enter("OpenCV, filter2D", [&] { cv::filter2D(source, target, -1, square); }, is_right);
  contest.enter("OpenCV, GaussianBlur", [&] { cv::GaussianBlur(source, target, {5, 5}, 0); }, is_right);
#endif
  contest.run();
}

}  // namespace

void bench::suite() {
  const auto on_cpu = par::use(par::cpu());
  many_steps<float, 2>("CPU iterate heat f32", 8192, 48, grids::heat<float>{});
  many_steps<std::uint8_t, 2>("CPU iterate life u8", 4096, 8, grids::life{});
  many_steps<float, 3>("CPU iterate heat 3-D", 400, 24, grids::heat_3d{});
  many_steps<float, 2>("CPU iterate small heat", 256, 1000, grids::heat<float>{});
  blurring();
}
