// nvcc error: par: this line comes to a call of dice::roll
#include <par/par.hpp>

namespace dice {
int roll();
}

constexpr int score(int i) { return i > 3 ? dice::roll() : 0; }

void run(const par::array<int>& out) {
  par::for_each(out.size(), [=] __device__(int i) { out[i] = score(i); });
}
