// host error: work in place
#include <par/algorithms.hpp>

void run(const par::array<const int>& a) { par::sort(a); }
