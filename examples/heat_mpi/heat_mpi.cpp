// The heat example on several ranks, each with a band of the plate. The field is the same for any number of them.
//   mpirun -n 4 heat_mpi [pairs of steps] [side]
#include <iostream>
#include <par/mpi.hpp>
#include <utility>

#include "../command_line.hpp"
#include "../heat.hpp"

int main(int argc, char** argv) try {
  const par::mpi::session ranks(argc, argv);
  const int pairs = number_argument(argc, argv, 1, "the number of pairs of steps", 1000);
  const int side = number_argument(argc, argv, 2, "the side of the plate", 257, ranks.size() + 2, 40000);
  const bool is_first = ranks.rank() == 0, is_last = ranks.rank() == ranks.size() - 1;

  // The plate's top and bottom edges are the outer halos of the first rank and the last.
  const par::index_t height = ranks.share(side - 2).size() + 2;
  plate u(height, side);
  if (is_first) u.row(0).fill(100);
  plate v = u.clone();

  const par::timer watch;
  for (par::index_t done = 0; done < 2LL * pairs; ++done) {
    step(u, v);
    ranks.exchange_halos(v);
    std::swap(u, v);
  }
  const double milliseconds = ranks.maximum(watch.milliseconds());

  const plate whole = ranks.gather(u.slice(is_first ? 0 : 1, is_last ? height : height - 1));
  if (!is_first) return 0;
  std::cout << 2LL * pairs << " steps took " << milliseconds << " ms on " << ranks.size() << " x "
            << par::current_device().name() << '\n';
  report(whole);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
