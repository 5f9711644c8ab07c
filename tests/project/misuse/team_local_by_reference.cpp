// nvcc error: par: an inner loop or t.once changes the local variable total
#include <par/par.hpp>

void run(const par::array<int>& totals) {
  par::for_each(par::teams(totals.size()), [=] __device__(par::team t, int y) {
    const int step = 2;
    int total = 0;
    t.for_each(100, [&](int x) { total += step * x; });
    totals[y] = total;
  });
}
