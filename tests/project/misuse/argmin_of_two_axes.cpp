// host error: take one axis
#include <par/par.hpp>

auto run() {
  return par::argmin<int>(par::ndrange(2, 2), [] __device__(int y, int x) { return y + x; });
}
