// host error: must return the value for its index
#include <par/par.hpp>

int run() {
  return par::sum<int>(9, [] __device__(int) {});
}
