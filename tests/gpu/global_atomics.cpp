// A loop whose atomics GlobalAtomics.cmake reads.
#include <par/par.hpp>

void add_up(par::array<float> values, par::array<float> totals) {
  par::for_each(values.size(), [=] __device__(int i) { par::atomic_add(totals[i % 4], values[i]); });
}
