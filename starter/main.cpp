#include <iostream>
#include <par/par.hpp>

int main() try {
  const int n = 1000;
  const auto a = par::full<float>(n, 1), b = par::full<float>(n, 2);
  const par::array<float> c(n);
  par::for_each(n, [=] __device__(int i) { c[i] = a[i] + b[i]; });
  const float last = c[n - 1];
  std::cout << "1 + 2 = " << last << " on " << par::current_device().name() << '\n';
} catch (const par::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
