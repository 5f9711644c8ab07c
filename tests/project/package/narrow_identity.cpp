// It has to get a warning, although an installed par counts as a system's header.
#include <par/par.hpp>

long total() {
  return par::reduce(9, 0, [](auto a, auto b) { return a + b; }, [](int i) { return par::index_t{i} << 40; });
}
