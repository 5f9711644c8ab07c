// Conway's Game of Life from the R-pentomino, shown in the terminal and written to life.pgm.
//   life [generations] [side]
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <par/stencil.hpp>
#include <string>
#include <thread>

#include "command_line.hpp"
#include "image.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

using board = par::array<std::uint8_t, 2>;

void advance(const board& cells, int generations) {
  par::iterate<1>(cells, generations, par::edge::keep, [] __device__(auto w) {
    const int around = w(-1, -1) + w(-1, 0) + w(-1, 1) + w(0, -1) + w(0, 1) + w(1, -1) + w(1, 0) + w(1, 1);
    return around == 3 || (around == 2 && w(0, 0) != 0);
  });
}

/// Draws the middle of the board, two rows to a line. Only those rows leave the device.
void show(const board& cells) {
  const par::index_t side = cells.extent(0), rows = std::min<par::index_t>(side / 2 * 2, 44);
  const par::index_t columns = std::min<par::index_t>(side, 78), top = (side - rows) / 2, left = (side - columns) / 2;
  const auto strip = cells.slice(top, top + rows).to_vector();
  const char* const blocks[] = {" ", "▀", "▄", "█"};
  std::string picture;
  for (par::index_t y = 0; y < rows; y += 2, picture += '\n') {
    for (par::index_t x = left; x < left + columns; ++x)
      picture += blocks[strip[y * side + x] + 2 * strip[(y + 1) * side + x]];
  }
  std::cout << picture << std::flush;
}

int main(int argc, char** argv) try {
  const int generations = number_argument(argc, argv, 1, "the number of generations", 1103, 0);
  const int side = number_argument(argc, argv, 2, "the side of the board", 800, 5, 50000);
  const board now(side, side), picture(side, side);
  const int c = side / 2;
  now(c - 1, c) = now(c - 1, c + 1) = now(c, c - 1) = now(c, c) = now(c + 1, c) = 1;

  if (isatty(1) != 0) {
    std::cout << "\033[2J\033[H";
    for (int left = generations; left > 0; left -= 4) {
      show(now);
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
      advance(now, std::min(left, 4));
      std::cout << "\033[H";
    }
  } else {
    advance(now, generations);
  }
  show(now);

  par::for_each(now.shape(), [=] __device__(int y, int x) { picture(y, x) = now(y, x) != 0 ? 0 : 255; });
  write_pgm("life.pgm", picture);
  std::cout << std::ranges::count(now.read_only(), 1) << " cells after " << generations
            << " generations; wrote life.pgm\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
