// error: the body of region<T> must return a T
#include <par/par.hpp>

int run() {
  return par::region<int>([] __device__(par::team all) { all.for_each(4, [](int) {}); });
}
