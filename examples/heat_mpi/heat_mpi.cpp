// The heat example on several ranks, each with a band of the plate. The field is the same for any number of them.
//   mpirun -n 4 heat_mpi [pairs of steps] [side]
#include <algorithm>
#include <iostream>
#include <par/mpi.hpp>

#include "../command_line.hpp"
#include "../heat.hpp"

int main(int argc, char** argv) try {
  const par::mpi::session ranks(argc, argv);
  const int pairs = number_argument(argc, argv, 1, "the number of pairs of steps", 1000);
  const int side = number_argument(argc, argv, 2, "the side of the plate", 257, ranks.size() + 2, 40000);
  const bool is_first = ranks.rank() == 0, is_last = ranks.rank() == ranks.size() - 1;

  // Each step spoils one more row of a halo, so a deep one lasts for several. The plate's top and bottom edges are the
  // innermost halo rows of the first rank and the last.
  const par::index_t halo = std::min(8, (side - 2) / ranks.size()), height = ranks.share(side - 2).size() + 2 * halo;
  const plate band(height, side);
  const auto with_rim = [&](par::index_t rim) {
    return band.slice(halo - (is_first ? 1 : rim), height - halo + (is_last ? 1 : rim));
  };
  if (is_first) band.row(halo - 1).fill(100);

  const par::timer watch;
  for (par::index_t left = 2LL * pairs; left > 0; left -= halo) {
    spread(with_rim(halo), std::min(left, halo));
    ranks.exchange_halos(band, halo);
  }
  const double milliseconds = ranks.maximum(watch.milliseconds());

  const plate whole = ranks.gather(with_rim(0));
  if (!is_first) return 0;
  std::cout << 2LL * pairs << " steps took " << milliseconds << " ms on " << ranks.size() << " x "
            << par::current_device().name() << '\n';
  report(whole);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
