// A loop with inner loops becomes a loop over teams.
//   softmax [rows] [width]
#include <algorithm>
#include <cmath>
#include <iostream>
#include <par/par.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

void softmax_with_threads(const std::vector<float>& u, std::vector<float>& v, int rows, int width) {
  in_chunks(rows, [&](int /*thread*/, int begin, int end) {
    for (std::size_t y = begin; y < static_cast<std::size_t>(end); ++y) {
      const float* const from = &u[y * width];
      float* const to = &v[y * width];
      const float top = *std::max_element(from, from + width);
      double total = 0;
      for (int x = 0; x < width; ++x) total += to[x] = std::exp(from[x] - top);
      for (int x = 0; x < width; ++x) to[x] *= static_cast<float>(1 / total);
    }
  });
}

void softmax_with_par(const par::view<const float, 2>& u, const par::array<float, 2>& v, int rows, int width) {
  par::for_each(par::teams(rows), [=] __device__(par::team t, int y) {
    const float top = t.maximum<float>(width, [=](int x) { return u(y, x); });
    const float total = t.sum<float>(width, [=](int x) { return v(y, x) = std::exp(u(y, x) - top); });
    t.for_each(width, [=](int x) { v(y, x) *= 1 / total; });
  });
  par::synchronize();
}

int main(int argc, char** argv) {
  const int rows = number_argument(argc, argv, 1, "the number of rows", 20'000, 1, 1'000'000);
  const int width = number_argument(argc, argv, 2, "their width", 1000, 1, 1'000'000);
  return verdict_of([&] {
    std::vector<float> u(static_cast<std::size_t>(rows) * width), threaded(u.size());
    std::ranges::generate(u, [random = par::rng(1)]() mutable { return random.normal<float>(); });
    const auto same = par::array<const float>(u).reshape(rows, width);
    const par::array<float, 2> ported(rows, width);
    std::cout << rows << " rows of " << width << ", already where each version runs\n";
    time_both([&] { softmax_with_threads(u, threaded, rows, width); },
              [&] { softmax_with_par(same, ported, rows, width); });
    return std::ranges::equal(threaded, ported.to_vector(),
                              [](float a, float b) { return std::abs(a - b) <= 1e-4F * a; });
  });
}
