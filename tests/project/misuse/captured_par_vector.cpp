// error: or its object as std::ref(object), or capture a par::view
#include <par/par.hpp>

void run(const par::vector<int>& values, const par::array<int>& out) {
  par::for_each(out.size(), [=] __device__(int i) { out[i] = values[i]; });
}
