// A loop over queries, points and axes becomes a product, and the search for the nearest a minimum along an axis.
//   nearest_neighbours [points] [queries]
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <numeric>
#include <par/par.hpp>
#include <par/product.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr int axes = 64;

/// A row of `axes` for each point or query.
using table = std::vector<float>;

std::vector<int> nearest_with_threads(const table& points, const table& queries) {
  std::vector<int> nearest(queries.size() / axes);
  in_chunks(static_cast<int>(nearest.size()), [&](int /*thread*/, int begin, int end) {
    for (std::ptrdiff_t query = begin; query < end; ++query) {
      float shortest = INFINITY;
      for (std::ptrdiff_t point = 0; point < std::ssize(points) / axes; ++point) {
        // Several totals let the loop vectorise.
        std::array<float, 16> parts{};
        for (int first = 0; first < axes; first += parts.size()) {
          for (int lane = 0; lane < std::ssize(parts); ++lane) {
            const float apart = queries[query * axes + first + lane] - points[point * axes + first + lane];
            parts[lane] += apart * apart;
          }
        }
        const float distance = std::reduce(parts.begin(), parts.end());
        if (distance < shortest) shortest = distance, nearest[query] = static_cast<int>(point);
      }
    }
  });
  return nearest;
}

std::vector<int> nearest_with_par(const par::array<const float, 2>& points, const par::array<const float, 2>& queries) {
  // The distances of all the queries at once might not fit.
  const par::index_t count = queries.extent(0),
                     at_once = std::clamp<par::index_t>((1 << 26) / points.extent(0), 1, count);
  const auto room = par::empty<float>(par::ndrange(at_once, points.extent(0)));
  const par::array<int> nearest(count);
  for (par::index_t first = 0; first < count; first += at_once) {
    const par::index_t last = std::min(first + at_once, count);
    const par::view<float, 2> distances = room.slice(0, last - first);
    par::product_into(distances, queries.slice(first, last), points.transposed(),
                      [] __device__(float p, float q) { return (p - q) * (p - q); });
    par::argmin_into(nearest.slice(first, last), par::along(1, distances.shape()),
                     [=] __device__(int query, int point) { return distances(query, point); });
  }
  return nearest.to_vector();
}

int main(int argc, char** argv) {
  const int n = number_argument(argc, argv, 1, "the number of points", 50'000, 1, 10'000'000);
  const int count = number_argument(argc, argv, 2, "the number of queries", 4000, 1, 10'000'000);
  return verdict_of([&] {
    par::rng random(1);
    table points(std::size_t{axes} * n), queries;
    std::ranges::generate(points, [&] { return random.uniform<float>(); });
    // Each query is a point with some noise.
    std::vector<int> sources(count), threaded, ported;
    for (int& source : sources) {
      source = random.below(n);
      for (int axis = 0; axis < axes; ++axis)
        queries.push_back(points[source * axes + axis] + random.normal<float>() / 20);
    }
    std::cout << n << " points and " << count << " queries on " << axes << " axes, copies included\n";
    time_both([&] { threaded = nearest_with_threads(points, queries); },
              [&] {
                ported =
                    nearest_with_par(par::array<float, 2>(points, n, axes), par::array<float, 2>(queries, count, axes));
              });
    std::cout << std::inner_product(ported.begin(), ported.end(), sources.begin(), 0, std::plus(), std::equal_to())
              << " of " << count << " queries found the point that they came from\n";
    return threaded == ported;
  });
}
