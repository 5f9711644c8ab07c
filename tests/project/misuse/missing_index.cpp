// error: the body must take one index for each axis
#include <par/par.hpp>
#include <vector>

void run(const par::array<int, 2>& out) {
  par::for_each(out.shape(), [=] __device__(int i) { out(i, 0) = 0; });
}
