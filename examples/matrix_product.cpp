// Runs the tiled product of matrix_product.hpp, and checks it against a plain loop.
//   matrix_product [size]
#include "matrix_product.hpp"

#include <iostream>
#include <par/par.hpp>

#include "command_line.hpp"
#include "threads.hpp"

int main(int argc, char** argv) try {
  const int n = number_argument(argc, argv, 1, "the size of the matrices", 250, 1, 16384);
  const par::array<float, 2> a(n, n), b(n, n), c(n, n);
  // Small whole numbers, so that every order of adding gives the same sums.
  par::for_each(a.shape(), [=] __device__(int y, int x) {
    a(y, x) = static_cast<float>((y + 2 * x) % 5);
    b(y, x) = static_cast<float>((3 * y + x) % 7);
  });

  const double milliseconds = best_milliseconds([&] {
    multiply<16>(a, b, c);
    par::synchronize();
  });
  const auto wrong = par::count_if(c.shape(), [=] __device__(int y, int x) {
    float wanted = 0;
    for (int k = 0; k < n; ++k) wanted += a(y, k) * b(k, x);
    return c(y, x) != wanted;
  });
  std::cout << n << " x " << n << " in " << milliseconds << " ms on " << par::current_device().name() << ", with "
            << wrong << " wrong elements\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
