// nvcc runs a PAR_FN lambda from a second copy of its captures. The simulator has to look there too.
#include <cstdio>
#include <par/par.hpp>

struct mesh {
  par::array<int> ids;
  int* on_host;
};

int main() try {
  const auto guard = par::use(par::simulator());
  int values[4] = {};
  const mesh whole{par::array<int>(4), values};
  par::for_each(4, [=] PAR_FN(int i) { whole.on_host[i] = whole.ids[i]; });
  par::synchronize();
} catch (const std::exception& failure) {
  std::puts(failure.what());
}
