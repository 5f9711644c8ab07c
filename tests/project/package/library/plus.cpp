#include <par/config.hpp>

PAR_FN int plus(int a, int b) { return a + b; }
