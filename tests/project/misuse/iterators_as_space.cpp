// host error: a loop runs over indices
#include <par/par.hpp>

void run(const par::array<int>& out) {
  par::for_each(out.begin(), out.end(), [](int& value) { value = 0; });
}
