// host error: par::full<T>(n, value)
#include <par/par.hpp>

par::array<float> ones(10, 1.0F);
