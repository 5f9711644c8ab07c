// A loop, teams and sums, whose PTX is checked.
#include <par/par.hpp>

float run(const par::array<float>& a, const par::array<float>& b, const par::array<float, 2>& u) {
  par::for_each(a.size(), [=] __device__(int i) { a[i] += b[i]; });
  par::for_each(par::teams(u.extent(0)), [=]
                __device__(par::team t, int y) { a[y] = t.sum<float>(u.extent(1), [=](int x) { return u(y, x); }); });
  par::sum_into(a, par::along(1, u.shape()), [=] __device__(int y, int x) { return u(y, x); });
  return par::sum<float>(a.size(), [=] __device__(int i) { return a[i]; });
}
