// Each way for a body to hold its arrays does a sum of its own kind, whose packed instruction the test looks for.
#include <par/par.hpp>
#include <vector>

using floats = par::array<float>;
using doubles = par::array<double>;

void captured_arrays(const floats& a, const floats& b) {
  par::for_each(a.size(), [=](int i) { a[i] += b[i]; });
}

void captured_views(const par::view<float>& a, const par::view<float>& b, const par::view<float>& c) {
  par::for_each(a.size(), [=](int i) { c[i] = a[i] - b[i]; });
}

void arrays_as_views(const floats& a, const floats& b) {
  par::for_each(a.size(), [](int i, par::view<float> x, par::view<const float> y) { x[i] *= y[i]; }, a, b);
}

void divide(int i, par::view<float> x, par::view<const float> y) { x[i] /= y[i]; }

void named_function_on_vectors(std::vector<float>& a, std::vector<float>& b) {
  par::for_each(a.size(), par::fn<divide>, a, b);
}

void eight_captures(const doubles (&all)[8]) {
  par::for_each(all[0].size(), [a = all[0], b = all[1], c = all[2], d = all[3], e = all[4], f = all[5], g = all[6],
                                h = all[7]](int i) { a[i] = b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i]; });
}

void references(const doubles& a, const doubles& b, const doubles& c) {
  par::for_each(a.size(), [](int i, const auto& x, const auto& y, const auto& z) { z[i] = x[i] - y[i]; }, a, b, c);
}

int reduction(const std::vector<double>& a, const std::vector<double>& b) {
  using input = par::view<const double>;
  return par::sum<int>(a.size(), [](int i, input x, input y) { return static_cast<int>(x[i] * y[i]); }, a, b);
}
