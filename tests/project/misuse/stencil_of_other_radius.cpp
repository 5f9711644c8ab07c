// host error: a stencil's body takes auto, or a par::window
#include <par/stencil.hpp>

void run(const par::array<float>& u) {
  par::iterate<1>(u, 3, par::edge::wrap, [](par::window<float, 1, 2> w) { return w(2); });
}
