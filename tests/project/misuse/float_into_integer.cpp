// error: would lose its fraction
#include <par/par.hpp>

int run() {
  return par::reduce(9, 0, [] __device__(int a, int b) { return a + b; }, [] __device__(int i) { return i * 0.5; });
}
