// A work queue becomes jobs. Whenever a shorter way to a vertex is found, that vertex becomes a job again.
//   shortest_paths [vertices]
#include <algorithm>
#include <atomic>
#include <climits>
#include <iostream>
#include <mutex>
#include <par/par.hpp>
#include <utility>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

struct edge {
  int to, length;
};

/// The edges from vertex `v` are `edges[k]`, for `offsets[v] <= k < offsets[v + 1]`.
struct network {
  std::vector<int> offsets{0};
  std::vector<edge> edges;
};

/// A way to `vertex` of that length has been found.
struct arrival {
  int vertex, distance;
};

network random_network(int vertices) {
  network made;
  par::rng random(1);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    for (int count = 1 + random.below(15); count > 0; --count)
      made.edges.push_back({random.below(vertices), 10 + random.below(90)});
    made.offsets.push_back(static_cast<int>(made.edges.size()));
  }
  return made;
}

std::vector<int> distances_with_threads(const network& graph, int vertices) {
  std::vector<int> best(vertices, INT_MAX);
  best[0] = 0;
  std::mutex merging;
  for (std::vector<arrival> round{{0, 0}}, next; !round.empty(); round = std::exchange(next, {})) {
    in_chunks(static_cast<int>(round.size()), [&](int /*thread*/, int begin, int end) {
      std::vector<arrival> more;
      for (int job = begin; job < end; ++job) {
        const auto [vertex, distance] = round[job];
        if (distance > std::atomic_ref(best[vertex])) continue;
        for (int k = graph.offsets[vertex]; k < graph.offsets[vertex + 1]; ++k) {
          const arrival found{graph.edges[k].to, distance + graph.edges[k].length};
          const std::atomic_ref known(best[found.vertex]);
          int old = known;
          while (found.distance < old && !known.compare_exchange_weak(old, found.distance)) {
          }
          if (found.distance < old) more.push_back(found);
        }
      }
      const std::scoped_lock lock(merging);
      next.insert(next.end(), more.begin(), more.end());
    });
  }
  return best;
}

std::vector<int> distances_with_par(const network& graph, int vertices) {
  const par::array<const int> offsets(graph.offsets);
  const par::array<const edge> edges(graph.edges);
  const auto best = par::full<int>(vertices, INT_MAX);
  best.set(0, 0);
  par::for_each(par::jobs{arrival{0, 0}}, [=] __device__(arrival job, par::appender<arrival> more) {
    if (job.distance > par::atomic_load(best[job.vertex])) return;
    for (int k = offsets[job.vertex]; k < offsets[job.vertex + 1]; ++k) {
      const arrival found{edges[k].to, job.distance + edges[k].length};
      if (found.distance < par::atomic_min(best[found.vertex], found.distance)) more.push_back(found);
    }
  });
  return best.to_vector();
}

int main(int argc, char** argv) {
  const int vertices = number_argument(argc, argv, 1, "the number of vertices", 2'000'000, 1, 100'000'000);
  return verdict_of([&] {
    const network graph = random_network(vertices);
    std::vector<int> threaded, ported;
    std::cout << vertices << " vertices, " << graph.edges.size() << " edges, copies included\n";
    time_both([&] { threaded = distances_with_threads(graph, vertices); },
              [&] { ported = distances_with_par(graph, vertices); });
    std::cout << vertices - std::ranges::count(ported, INT_MAX) << " vertices can be reached from the first\n";
    return threaded == ported;
  });
}
