// Built with flags that let the compiler reorder sums, or assume that no value is infinite.
#include <cmath>
#include <par/math.hpp>

int main() {
  constexpr int width = 100;
  const par::array<double> x(width), error(width);
  par::for_each(width, [=](int i) { x[i] = 0.1 + (i + 5) % width * 0.03; });
  par::for_each(width, [=](int i) { error[i] = par::exp(x[i]) + par::sin(x[i]) + par::tanh(x[i]); });
  for (int i = 0; i < width; ++i) error[i] = std::abs(error[i] - std::exp(x[i]) - std::sin(x[i]) - std::tanh(x[i]));
  const par::array<float> highest(2);
  par::maximum_into(highest, par::along(1, par::ndrange(2, width)), [](int y, int k) { return -2 - y - k; });
  return par::maximum<double>(error) < 1e-9 && par::argmin<double>(x).index == 95 && highest[1] == -3 ? 0 : 1;
}
