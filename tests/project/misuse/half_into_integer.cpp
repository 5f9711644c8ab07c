// error: would lose its fraction
#include <functional>
#include <par/half.hpp>
#include <par/par.hpp>

int run(const par::array<par::half>& a) { return par::reduce(a, 0, std::plus<>{}); }
