// GNU error: const par::view<int, 1>
// Clang error: no viable overloaded '='
#include <par/par.hpp>

void copy_row(const par::array<int, 2>& grid) { grid[0] = grid[1]; }
