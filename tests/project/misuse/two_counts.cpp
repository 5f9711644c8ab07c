// host error: write par::ndrange(h, w)
#include <par/par.hpp>

void run() {
  par::for_each(3, 4, [](int, int) {});
}
