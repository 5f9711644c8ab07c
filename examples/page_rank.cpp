// Inner loops of very uneven length become segments. A few pages have most of the links.
//   page_rank [pages] [rounds]
#include <algorithm>
#include <cmath>
#include <iostream>
#include <par/par.hpp>
#include <vector>

#include "command_line.hpp"
#include "comparison.hpp"

constexpr double damping = 0.85;

/// The links to page `p` come from `source[k]`, for `offsets[p] <= k < offsets[p + 1]`.
struct web {
  std::vector<int> offsets{0}, source, links_out;
};

web power_law_web(int pages) {
  web made;
  made.links_out.resize(pages);
  par::rng random(1);
  for (int page = 0; page < pages; ++page) {
    const auto links = static_cast<int>(std::min<double>(3 * std::pow(1 - random.uniform(), -0.8), pages));
    for (int link = 0; link < links; ++link) ++made.links_out[made.source.emplace_back(random.below(pages))];
    made.offsets.push_back(static_cast<int>(made.source.size()));
  }
  return made;
}

std::vector<double> rank_with_threads(const web& graph, int pages, int rounds) {
  std::vector<double> rank(pages, 1), share(pages);
  for (int round = 0; round < rounds; ++round) {
    in_chunks(pages, [&](int /*thread*/, int begin, int end) {
      for (int page = begin; page < end; ++page) share[page] = rank[page] / std::max(graph.links_out[page], 1);
    });
    in_chunks(pages, [&](int /*thread*/, int begin, int end) {
      for (int page = begin; page < end; ++page) {
        double total = 0;
        for (int k = graph.offsets[page]; k < graph.offsets[page + 1]; ++k) total += share[graph.source[k]];
        rank[page] = 1 - damping + damping * total;
      }
    });
  }
  return rank;
}

std::vector<double> rank_with_par(const web& graph, int pages, int rounds) {
  const par::array<const int> offsets(graph.offsets), source(graph.source), links_out(graph.links_out);
  const par::array<double> rank = par::full<double>(pages, 1), share(pages);
  for (int round = 0; round < rounds; ++round) {
    par::for_each(pages, [=] __device__(int page) { share[page] = rank[page] / std::max(links_out[page], 1); });
    par::sum_into(rank, par::segments(offsets), [=] __device__(int /*page*/, int k) { return share[source[k]]; });
    par::for_each(pages, [=] __device__(int page) { rank[page] = 1 - damping + damping * rank[page]; });
  }
  return rank.to_vector();
}

int main(int argc, char** argv) {
  const int pages = number_argument(argc, argv, 1, "the number of pages", 1'000'000, 1, 50'000'000);
  const int rounds = number_argument(argc, argv, 2, "the number of rounds", 20);
  return verdict_of([&] {
    const web graph = power_law_web(pages);
    std::vector<double> threaded, ported;
    std::cout << pages << " pages, " << graph.source.size() << " links, " << rounds << " rounds, copies included\n";
    time_both([&] { threaded = rank_with_threads(graph, pages, rounds); },
              [&] { ported = rank_with_par(graph, pages, rounds); });
    return std::ranges::equal(threaded, ported, [](double a, double b) { return std::abs(a - b) <= 1e-9 * a; });
  });
}
