// gpu error: __host__ function
#include <par/par.hpp>
#include <vector>

int roll();

void run(const par::array<int>& out) {
  par::for_each(out.size(), [=] PAR_FN(int i) { out[i] = roll(); });
}
