// The test looks for the packed shift with which par::exp makes a power of two.
#include <par/math.hpp>

void exponentials(const par::array<float>& a) {
  par::for_each(a.size(), [=](int i) { a[i] = par::exp(a[i]); });
}
