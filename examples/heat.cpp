// Heat spreads into a square plate from its top edge. It writes heat.pgm.
//   heat [pairs of steps] [side]
#include <iostream>
#include <par/par.hpp>

#include "command_line.hpp"
#include "heat.hpp"

int main(int argc, char** argv) try {
  const int pairs = number_argument(argc, argv, 1, "the number of pairs of steps", 10000);
  const int side = number_argument(argc, argv, 2, "the side of the plate", 257, 3, 40000);
  const plate u(side, side);
  u.row(0).fill(100);

  const par::timer watch;
  spread(u, 2LL * pairs);
  std::cout << 2LL * pairs << " steps took " << watch.milliseconds() << " ms on " << par::current_device().name()
            << '\n';
  report(u);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
