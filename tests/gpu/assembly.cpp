// Loops whose AMD assembly is checked, and what clang must tell par about lambdas.
#include <array>
#include <concepts>
#include <par/par.hpp>

void add(par::array<float> a, par::array<float> b, par::array<float> c) {
  par::for_each(c.size(), [=] __device__(int i) { c[i] = a[i] + b[i]; });
}

void asserting(par::array<float> a) {
  par::for_each(a.size(), [=] __device__(int i) { PAR_ASSERT(a[i] > 0); });
}

void indexing(par::array<int> a, std::array<int, 8> table) {
  par::for_each(a.size(), [=] __device__(int i) { a[i] = table[a[i] % 8]; });
}

template <class Body>
constexpr bool runs_on_host = par::detail::closure<Body>::runs_on_host;

void lambdas(int n) {
  const auto plain = [] __device__(int) {};
  const auto generic = [=] __device__(auto i, auto v) { return v[i] + n; };
  const auto constrained = [] __device__(std::integral auto) {};
  const auto with_references = [] __device__(par::thread, int&, const par::view<int>&) {};
  const auto anywhere = [] PAR_FN(auto i, auto v) { return v[i]; };
  const auto unmarked = [](int) {};
  static_assert(!runs_on_host<decltype(plain)> && !runs_on_host<decltype(generic)>);
  static_assert(!runs_on_host<decltype(constrained)> && !runs_on_host<decltype(with_references)>);
  static_assert(runs_on_host<decltype(anywhere)> && runs_on_host<decltype(unmarked)>);
}
