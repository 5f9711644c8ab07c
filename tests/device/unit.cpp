// Built several times, with UNIT as the name of its function.
#include "shared_loop.hpp"

void UNIT(const par::array<int>& values) {
  double_all(values);
  par::for_each(values.size(), add_one{values});
}
