// host error: an atomic cannot change a read-only element or a captured copy
#include <par/par.hpp>

void run(int total) {
  par::for_each(9, [=] __device__(int) { par::atomic_add(total, 1); });
}
