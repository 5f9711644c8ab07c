// old error: calling a __host__ function
// nvcc error: par: this line takes memory from the host's heap
#include <par/par.hpp>
#include <vector>

void run(const par::array<int>& out) {
  par::for_each(out.size(), [=] __device__(int i) {
    if (i % 2 == 0) return;
    const std::vector<int> terms(i, 5);
    out[i] = terms[i / 2];
  });
}
