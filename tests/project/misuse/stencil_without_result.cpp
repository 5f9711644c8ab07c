// error: a stencil's body must return the element's new value
#include <par/stencil.hpp>

void run(const par::array<float>& u) {
  par::iterate<1>(u, 3, par::edge::wrap, [] PAR_FN(par::window<float, 1, 1>) {});
}
