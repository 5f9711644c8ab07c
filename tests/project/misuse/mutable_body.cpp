// error: remove mutable
#include <par/par.hpp>
#include <vector>

void run(const par::array<int>& out, int next) {
  par::for_each(out.size(), [=] __device__(int i) mutable { out[i] = next++; });
}
