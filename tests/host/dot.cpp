// A sum over captured arrays, for a build that names its own instructions. g++ inlines in another order there.
#include <par/par.hpp>

double dot(const par::array<double>& a, const par::array<double>& b) {
  return par::sum<double>(a.size(), [=](int i) { return a[i] * b[i]; });
}
