// error: par: a kernel takes no scratch
#include <par/par.hpp>

void run() {
  par::kernel([] __device__(par::thread, par::view<int> own) { own[0] = 1; })[{1, 32}](par::scratch<int>(1));
}
