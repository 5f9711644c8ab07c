// gpu error: par: a GPU has no long double
#include <par/par.hpp>

void run() { const par::array<long double> values(2); }
