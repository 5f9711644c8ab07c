// error: only for_each over indices or teams gives out scratch
#include <par/par.hpp>

int run() {
  return par::sum<int>(4, [] __device__(int i, par::view<int> own) { return own[0] = i; }, par::scratch<int>(1));
}
