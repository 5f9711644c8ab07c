// host error: write u(y, x)
#include <par/par.hpp>
#include <vector>

int first(const par::array<int, 2>& grid) { return grid[0]; }
