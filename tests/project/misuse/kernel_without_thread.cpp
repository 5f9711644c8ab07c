// error: a kernel's a par::thread
#include <par/par.hpp>

void launch(const par::array<int>& values) {
  par::kernel([] __device__(par::view<int> v) { v[0] = 1; })[{1, 1}](values);
}
