// host error: template arguments
#include <par/par.hpp>

float run() {
  return par::sum(9, [](int i) { return i * 0.5F; });
}
