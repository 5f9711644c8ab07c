// error: sort needs #include <par/algorithms.hpp>
#include <par/par.hpp>

void run(const par::array<int>& a) { par::sort(a); }
