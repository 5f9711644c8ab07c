// host error: a count must be an integer
#include <par/par.hpp>

void run() {
  par::for_each(1e6, [](int) {});
}
