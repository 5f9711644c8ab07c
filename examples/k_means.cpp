// The distances from every point to every centre become a product, and each thread's sums, merged under a mutex, a
// table that par::accumulate adds into.
//   k_means [points] [rounds]
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <mutex>
#include <par/par.hpp>
#include <par/product.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr int k = 32, axes = 32;

/// A row of `axes` for each point or centre.
using table = std::vector<float>;

/// Centre `c` starts on axis `c`.
table first_guess() {
  table centres(std::size_t{k} * axes);
  for (int c = 0; c < k; ++c) centres[c * axes + c] = 1;
  return centres;
}

table cluster_with_threads(const table& points, int rounds) {
  table centres = first_guess();
  for (int round = 0; round < rounds; ++round) {
    table by_axis(centres.size());
    for (int at = 0; at < k * axes; ++at) by_axis[at % axes * k + at / axes] = centres[at];
    std::mutex mutex;
    std::vector<double> sums(centres.size()), members(k);
    in_chunks(static_cast<int>(points.size() / axes), [&](int /*thread*/, int begin, int end) {
      std::vector<double> own_sums(centres.size()), own_members(k);
      for (std::ptrdiff_t i = begin; i < end; ++i) {
        const float* const point = &points[i * axes];
        std::array<float, k> distances{};
        for (int axis = 0; axis < axes; ++axis) {
          for (int c = 0; c < k; ++c)
            distances[c] += (point[axis] - by_axis[axis * k + c]) * (point[axis] - by_axis[axis * k + c]);
        }
        const auto nearest = std::ranges::min_element(distances) - distances.begin();
        for (int axis = 0; axis < axes; ++axis) own_sums[nearest * axes + axis] += point[axis];
        own_members[nearest] += 1;
      }
      const std::scoped_lock lock(mutex);
      std::ranges::transform(sums, own_sums, sums.begin(), std::plus());
      std::ranges::transform(members, own_members, members.begin(), std::plus());
    });
    for (int at = 0; at < k * axes; ++at) {
      if (members[at / axes] > 0) centres[at] = static_cast<float>(sums[at] / members[at / axes]);
    }
  }
  return centres;
}

table cluster_with_par(const par::array<const float, 2>& points, int rounds) {
  const par::index_t n = points.extent(0);
  const par::array<float, 2> centres(first_guess(), k, axes), distances(n, k), sums(k, axes);
  const par::array<int> nearest(n), members(k);
  for (int round = 0; round < rounds; ++round) {
    par::product_into(distances, points, centres.transposed(),
                      [] __device__(float p, float q) { return (p - q) * (p - q); });
    par::argmin_into(nearest, par::along(1, distances.shape()),
                     [=] __device__(int i, int c) { return distances(i, c); });
    const auto add_point = [=]
        __device__(int i, int axis, par::accumulator<float, 2> totals, par::accumulator<int> counts) {
          totals(nearest[i], axis) += points(i, axis);
          if (axis == 0) ++counts[nearest[i]];
        };
    sums.fill(0), members.fill(0);
    par::for_each(points.shape(), add_point, par::accumulate(sums), par::accumulate(members));
    par::for_each(centres.shape(), [=] __device__(int c, int axis) {
      if (members[c] > 0) centres(c, axis) = sums(c, axis) / static_cast<float>(members[c]);
    });
  }
  return centres.to_vector();
}

/// Cloud `c` lies 12 along axis `c`.
table clouds(int n) {
  table points;
  par::rng random(1);
  for (int i = 0; i < n; ++i) {
    const int cloud = random.below(k);
    for (int axis = 0; axis < axes; ++axis) points.push_back((axis == cloud ? 12.0F : 0.0F) + random.normal<float>());
  }
  return points;
}

int main(int argc, char** argv) {
  const int n = number_argument(argc, argv, 1, "the number of points", 1'000'000, 1, 20'000'000);
  const int rounds = number_argument(argc, argv, 2, "the number of rounds", 20);
  return verdict_of([&] {
    const table points = clouds(n);
    table threaded, ported;
    std::cout << n << " points on " << axes << " axes, " << k << " centres, " << rounds << " rounds, copies included\n";
    time_both([&] { threaded = cluster_with_threads(points, rounds); },
              [&] { ported = cluster_with_par(par::array<float, 2>(points, n, axes), rounds); });
    std::cout << "  the first centre lies at " << std::round(ported[0]) << " on its axis\n";
    return std::ranges::equal(threaded, ported, [](float a, float b) { return std::abs(a - b) < 1e-3F; });
  });
}
