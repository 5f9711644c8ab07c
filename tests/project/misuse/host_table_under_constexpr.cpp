// nvcc error: par: this line comes to a use of primes
#include <par/par.hpp>

inline constexpr int primes[] = {2, 3, 5};

constexpr int prime(int k) { return primes[k]; }

void run(const par::array<int>& out) {
  par::for_each(out.size(), [=] __device__(int i) { out[i] = prime(i % 3); });
}
