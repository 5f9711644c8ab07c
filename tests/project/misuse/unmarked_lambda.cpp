// nvcc error: mark the lambda for the GPU
#include <par/par.hpp>

void run(const par::array<int>& out) {
  par::for_each(out.size(), [=](int i) { out[i] = i; });
}
