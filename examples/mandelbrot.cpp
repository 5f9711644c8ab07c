// Threads that take rows from a shared counter become one loop over the pixels. It writes a PGM image.
//   mandelbrot [width] [iterations] [file]
#include <atomic>
#include <cstdint>
#include <iostream>
#include <par/par.hpp>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"
#include "image.hpp"

using image = std::vector<std::uint8_t>;

struct picture {
  int width, height, iterations;

  PAR_FN std::uint8_t shade(int y, int x) const {
    const double real = 3.0 * x / width - 2.2, imaginary = 3.0 * (y - 0.5 * height) / width;
    double a = 0, b = 0;
    for (int step = 0; step < iterations; ++step) {
      if (a * a + b * b > 4) return static_cast<std::uint8_t>(255 * 16 / (step + 16));
      const double next = a * a - b * b + real;
      b = 2 * a * b + imaginary;
      a = next;
    }
    return 0;
  }
};

void draw_with_threads(const picture& scene, image& pixels) {
  // Rows differ widely in cost, so equal shares would leave most threads idle.
  std::atomic<int> next_row = 0;
  in_chunks(thread_count(), [&](int /*thread*/, int /*begin*/, int /*end*/) {
    for (int y = next_row++; y < scene.height; y = next_row++) {
      for (int x = 0; x < scene.width; ++x) pixels[y * scene.width + x] = scene.shade(y, x);
    }
  });
}

void draw_with_par(const picture& scene, image& pixels) {
  const auto out = par::empty<std::uint8_t>(scene.height, scene.width);
  par::for_each(out.shape(), [=] __device__(int y, int x) { out(y, x) = scene.shade(y, x); });
  par::copy(out, pixels);
}

int main(int argc, char** argv) {
  const int width = number_argument(argc, argv, 1, "the width in pixels", 2048, 2, 32768);
  const picture scene{width, width * 3 / 4, number_argument(argc, argv, 2, "the most iterations", 500)};
  return verdict_of([&] {
    image threaded(static_cast<std::size_t>(scene.width) * scene.height), ported = threaded;
    std::cout << scene.width << " x " << scene.height << " pixels\n";
    time_both([&] { draw_with_threads(scene, threaded); }, [&] { draw_with_par(scene, ported); });
    const std::string path = argc > 3 ? argv[3] : "mandelbrot.pgm";
    write_pgm(path, par::borrow(ported).reshape(scene.height, scene.width));
    std::cout << "Wrote " << path << '\n';
    // A GPU fuses multiplications and additions, and on the set's edge the last bit decides.
    std::size_t different = 0;
    for (std::size_t k = 0; k < ported.size(); ++k) different += threaded[k] != ported[k] ? 1 : 0;
    std::cout << different << " pixels differ\n";
    return different <= ported.size() / 1000;
  });
}
