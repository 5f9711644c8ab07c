// Each plugin has a par of its own.
#include <par/par.hpp>

extern "C" __attribute__((visibility("default"))) long count(int n) { return par::sum<long>(par::full<int>(n, 1)); }
