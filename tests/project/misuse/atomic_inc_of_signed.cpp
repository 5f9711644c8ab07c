// host error: atomic_inc and atomic_dec work on unsigned integers
#include <par/par.hpp>

void run(const par::array<int>& counter) {
  par::for_each(9, [=](int) { par::atomic_inc(counter[0], 3); });
}
