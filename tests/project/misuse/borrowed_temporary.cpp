// host error: a temporary would be gone
#include <par/par.hpp>
#include <vector>

auto dangling = par::borrow(std::vector<int>(3));
