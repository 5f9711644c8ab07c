#include <cstdio>
#include <par/par.hpp>

#if !defined(_OPENMP) || PAR_VERSION < 100
#error "the target's flags did not reach this file"
#endif

PAR_FN int plus(int a, int b);

void add_and_print() {
  const par::array<int> out(1);
  par::for_each(1, [=] __device__(int i) { out[i] = plus(1, 2); });
  std::printf("1 + 2 = %d on %s\n", out[0], par::current_device().name().c_str());
}
