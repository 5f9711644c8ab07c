// error: t.shared() holds 48 KiB at most
#include <par/par.hpp>

void launch() {
  par::kernel([] __device__(par::thread t) { t.shared<float[128][128]>()[0][0] = 1; })[{1, 1}]();
}
