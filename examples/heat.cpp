// Heat spreads into a square plate from its top edge. The steps are recorded once and replayed. It writes heat.pgm.
//   heat [pairs of steps] [side]
#include <cstdint>
#include <iostream>
#include <par/par.hpp>

#include "command_line.hpp"
#include "image.hpp"

using plate = par::array<float, 2>;

void step(const plate& from, const plate& to) {
  const par::range inside(1, from.extent(0) - 1);
  par::for_each(par::ndrange(inside, inside), [=] __device__(int y, int x) {
    to(y, x) = 0.25F * (from(y, x - 1) + from(y, x + 1) + from(y - 1, x) + from(y + 1, x));
  });
}

int main(int argc, char** argv) try {
  const int pairs = number_argument(argc, argv, 1, "the number of pairs of steps", 10000);
  const int side = number_argument(argc, argv, 2, "the side of the plate", 257, 3, 40000);
  const plate u(side, side);
  u.row(0).fill(100);
  const plate v = u.clone();

  const par::graph two_steps = par::record([&] {
    step(u, v);
    step(v, u);
  });
  const par::timer watch;
  two_steps.replay(pairs);
  std::cout << 2LL * pairs << " steps took " << watch.milliseconds() << " ms on " << par::current_device().name()
            << '\n';
  std::cout << "The centre is at " << u.get(side / 2, side / 2) << " degrees, on its way to 25\n";

  const auto grey = par::empty<std::uint8_t>(u.shape());
  par::for_each(u.shape(), [=] __device__(int y, int x) { grey(y, x) = static_cast<std::uint8_t>(2.55F * u(y, x)); });
  write_pgm("heat.pgm", grey);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
