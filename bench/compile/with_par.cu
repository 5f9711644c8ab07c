#include <par/par.hpp>

int main() {
  const int n = 1000;
  const auto a = par::full<float>(n, 1), b = par::full<float>(n, 2);
  const par::array<float> c(n);
  par::for_each(n, [=] __device__(int i) { c[i] = a[i] + b[i]; });
  return c[0] == 3 ? 0 : 1;
}
