// host error: elements must be trivially copyable
#include <par/par.hpp>
#include <vector>

par::array<std::vector<int>> nested(3);
