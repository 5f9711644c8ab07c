// gpu error: this
#include <par/par.hpp>
#include <vector>

struct counter {
  par::array<int> counts;
  void bump() {
    par::for_each(counts.size(), [=] __device__(int i) { counts[i] += 1; });
  }
};
