// Built with -DPAR_CHECKED=ON, which is how CMake spells it.
#include <par/par.hpp>

int main() try {
  const par::array<int> values(8);
  return values.slice(0, 4)[4] + 1;
} catch (const par::error&) {
  return 0;
}
