// host error: read-only values cannot be overwritten
#include <par/par.hpp>
#include <vector>

const std::vector<int> fixed(3);
auto marked = par::overwrite(fixed);
