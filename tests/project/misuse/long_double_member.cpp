// nvcc error: par: this line uses a struct or a capture with a long double
#include <par/par.hpp>

struct account {
  long double balance;
};

void run(const par::array<account>& all) {
  par::for_each(all.size(), [=] __device__(int i) { all[i].balance *= 2; });
}
