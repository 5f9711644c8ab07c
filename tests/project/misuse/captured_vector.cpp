// error: the body captures something that owns host memory
#include <par/par.hpp>
#include <vector>

void run(const std::vector<int>& values, const par::array<int>& out) {
  par::for_each(out.size(), [=] __device__(int i) { out[i] = values[i]; });
}
