// Runs the two solvers of conjugate_gradients.hpp.
//   conjugate_gradients [grid side]
#include "conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>

#include "command_line.hpp"
#include "comparison.hpp"

int main(int argc, char** argv) {
  const int side = number_argument(argc, argv, 1, "the side of the grid", 1024, 1, 20'000);
  return verdict_of([&] {
    const host_matrix a = heat_matrix(side);
    const par_matrix same{par::array(a.row_start), par::array(a.column), par::array(a.value)};
    values b(a.row_start.size() - 1), threaded, ported;
    std::ranges::generate(b, [random = par::rng(1)]() mutable { return random.uniform(); });
    std::cout << b.size() << " unknowns, with the matrix already where each version runs\n";
    time_both([&] { threaded = solve_with_threads(a, b); }, [&] { ported = solve_with_par(same, b); });
    bool agree = true;
    for (int i = 0; i < side * side; ++i) {
      agree &= std::abs(ported[i] - threaded[i]) < 1e-6 && std::abs(a.row_times(i, ported) - b[i]) < 1e-6;
    }
    return agree;
  });
}
