// host error: DLPack has no such element type
#include <par/dlpack.hpp>

struct point {
  float x, y;
};
auto* tensor = par::to_dlpack(par::array<point>(3));
