// Several totals at once: each thread's sums, merged under a mutex, become a table that par::accumulate adds into.
//   k_means [points] [rounds]
#include <array>
#include <cmath>
#include <iostream>
#include <mutex>
#include <par/par.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr int k = 4;

struct point {
  float x, y;
};
using centres = std::array<point, k>;
constexpr centres first_guess{{{-1, 0}, {0, 1}, {1, 0}, {0, -1}}};

struct totals {
  double x[k], y[k], members[k];

  friend totals operator+(totals a, const totals& b) {
    for (int c = 0; c < k; ++c) {
      a.x[c] += b.x[c];
      a.y[c] += b.y[c];
      a.members[c] += b.members[c];
    }
    return a;
  }
};

PAR_FN int nearest(const centres& all, point p) {
  int best = 0;
  float shortest = INFINITY;
  for (int c = 0; c < k; ++c) {
    const float dx = p.x - all[c].x, dy = p.y - all[c].y, distance = dx * dx + dy * dy;
    best = distance < shortest ? c : best;
    shortest = distance < shortest ? distance : shortest;
  }
  return best;
}

void move_to_means(centres& all, const totals& sums) {
  for (int c = 0; c < k; ++c) {
    if (sums.members[c] == 0) continue;
    all[c] = {static_cast<float>(sums.x[c] / sums.members[c]), static_cast<float>(sums.y[c] / sums.members[c])};
  }
}

centres cluster_with_threads(const std::vector<point>& points, int rounds) {
  centres all = first_guess;
  for (int round = 0; round < rounds; ++round) {
    std::mutex mutex;
    totals sums{};
    in_chunks(static_cast<int>(points.size()), [&](int /*thread*/, int begin, int end) {
      totals own{};
      for (int i = begin; i < end; ++i) {
        const int c = nearest(all, points[i]);
        own.x[c] += points[i].x;
        own.y[c] += points[i].y;
        own.members[c] += 1;
      }
      const std::scoped_lock lock(mutex);
      sums = sums + own;
    });
    move_to_means(all, sums);
  }
  return all;
}

centres cluster_with_par(const par::array<const point>& points, int rounds) {
  const par::array<double, 2> table(3, k);
  centres all = first_guess;
  for (int round = 0; round < rounds; ++round) {
    const auto add_point = [=] __device__(int i, par::accumulator<double, 2> sums) {
      const int c = nearest(all, points[i]);
      sums(0, c) += points[i].x;
      sums(1, c) += points[i].y;
      sums(2, c) += 1;
    };
    table.fill(0);
    par::for_each(points.size(), add_point, par::accumulate(table));
    totals sums{};
    for (int c = 0; c < k; ++c) sums.x[c] = table(0, c), sums.y[c] = table(1, c), sums.members[c] = table(2, c);
    move_to_means(all, sums);
  }
  return all;
}

std::vector<point> four_clouds(int n) {
  constexpr centres clouds{{{-6, 1}, {1, 6}, {6, -1}, {-1, -6}}};
  std::vector<point> points(n);
  par::rng random(1);
  for (point& p : points) {
    const point centre = clouds[random.below(k)];
    p = {centre.x + random.normal<float>(), centre.y + random.normal<float>()};
  }
  return points;
}

int main(int argc, char** argv) {
  const int n = number_argument(argc, argv, 1, "the number of points", 4'000'000);
  const int rounds = number_argument(argc, argv, 2, "the number of rounds", 20);
  return verdict_of([&] {
    const std::vector<point> points = four_clouds(n);
    centres threaded{}, ported{};
    std::cout << n << " points, " << rounds << " rounds, copies included\n";
    time_both([&] { threaded = cluster_with_threads(points, rounds); },
              [&] { ported = cluster_with_par(par::array(points), rounds); });
    bool agree = true;
    for (int c = 0; c < k; ++c) {
      std::cout << "  centre " << ported[c].x << ", " << ported[c].y << '\n';
      agree &= std::hypot(ported[c].x - threaded[c].x, ported[c].y - threaded[c].y) < 1e-3F;
    }
    return agree;
  });
}
