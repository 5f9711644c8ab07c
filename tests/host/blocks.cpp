// A kernel whose threads never wait, and whose packed instruction the test looks for.
#include <par/par.hpp>

void guarded(const par::array<float>& a, const par::array<float>& b) {
  const par::kernel add([=](par::thread t) {
    const auto i = t.global_idx().x;
    if (i < a.size()) a[i] += b[i];
  });
  add.for_all(a.size())();
}
