// A path tracer keeps its classes, its tree and its recursion. Both versions use the same scene.
//   path_tracer [side] [samples] [file.pgm]
#include <algorithm>
#include <atomic>
#include <cmath>
#include <iostream>
#include <numeric>
#include <par/par.hpp>
#include <span>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"
#include "image.hpp"
#include "scene.hpp"

using shape_ptr = par::shared_ptr<shape>;

shape_ptr tree_of(std::span<shape_ptr> shapes, int axis = 0) {
  if (shapes.size() == 1) return shapes[0];
  std::ranges::sort(shapes, {}, [&](const shape_ptr& each) { return each->bounds.low[axis]; });
  const std::size_t half = shapes.size() / 2;
  return par::make_shared<pair_of_shapes>(tree_of(shapes.first(half), 2 - axis),
                                          tree_of(shapes.subspan(half), 2 - axis));
}

shape_ptr field_of_balls() {
  const par::shared_ptr<material> finishes[] = {par::make_shared<matte>(0.8F), par::make_shared<matte>(0.25F),
                                                par::make_shared<mirror>(0.05F)};
  par::rng random(1);
  std::vector<shape_ptr> balls;
  for (int x = -12; x <= 12; ++x) {
    for (int z = 2; z < 26; ++z) {
      const float radius = 0.15F + 0.3F * random.uniform<float>();
      balls.push_back(par::make_shared<ball>(point{{float(x), radius, float(z)}}, radius, finishes[random.below(3)]));
    }
  }
  return par::make_shared<pair_of_shapes>(tree_of(balls), par::make_shared<ground>(par::make_shared<matte>(0.5F)));
}

PAR_FN float light_along(const ray& path, const shape& scene, int bounces) {
  hit nearest;
  scene.meet(path, nearest);
  if (!nearest.finish) return 0.6F + 0.5F * path.direction[1];
  if (bounces == 0) return 0;
  const ray next{path.origin + nearest.distance * path.direction,
                 nearest.finish->bounce(path.direction, nearest.normal)};
  return nearest.finish->brightness * light_along(next, scene, bounces - 1);
}

PAR_FN std::uint8_t pixel(const shape& scene, int y, int x, int side, int samples) {
  float light = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const float across = (float(x) + random_share()) / float(side), down = (float(y) + random_share()) / float(side);
    light += light_along({{{0, 2, -1}}, unit({{across - 0.5F, 0.2F - down, 1}})}, scene, 8);
  }
  return static_cast<std::uint8_t>(255 * std::sqrt(std::min(light / float(samples), 1.0F)));
}

std::vector<std::uint8_t> render_with_threads(const shape_ptr& scene, int side, int samples) {
  std::vector<std::uint8_t> grey(std::size_t{1} * side * side);
  std::atomic<int> next_row = 0;
  in_chunks(thread_count(), [&](int /*thread*/, int /*begin*/, int /*end*/) {
    for (int y = next_row++; y < side; y = next_row++) {
      for (int x = 0; x < side; ++x) grey[y * side + x] = pixel(*scene, y, x, side, samples);
    }
  });
  return grey;
}

par::array<std::uint8_t, 2> render_with_par(const shape_ptr& scene, int side, int samples) {
  const par::array<std::uint8_t, 2> grey(side, side);
  par::for_each(
      grey.shape(), [=] __device__(int y, int x) { grey(y, x) = pixel(*scene, y, x, side, samples); }, par::seeded(7));
  par::synchronize();
  return grey;
}

int main(int argc, char** argv) {
  const int side = number_argument(argc, argv, 1, "the picture's side", 512, 16, 8192);
  const int samples = number_argument(argc, argv, 2, "the samples for each pixel", 16, 1, 10'000);
  const char* const file = argc > 3 ? argv[3] : "path_tracer.pgm";
  return verdict_of([&] {
    const shape_ptr scene = field_of_balls();
    std::vector<std::uint8_t> threaded;
    par::array<std::uint8_t, 2> ported;
    std::cout << side << " x " << side << " pixels, " << samples << " samples each\n";
    time_both([&] { threaded = render_with_threads(scene, side, samples); },
              [&] { ported = render_with_par(scene, side, samples); });
    write_pgm(file, ported);
    std::cout << "Wrote " << file << '\n';
    // The threads' random numbers differ from run to run, so the mean greys agree only within their noise.
    const double difference = std::reduce(threaded.begin(), threaded.end(), 0.0) - par::sum<double>(ported);
    return std::abs(difference) < 400.0 * side;
  });
}
