// nvcc error: par: this line comes to a use of primes
#include <par/shared_ptr.hpp>

inline constexpr int primes[] = {2, 3, 5};

constexpr int prime(int k) { return primes[k]; }

struct sequence {
  PAR_FN virtual int at(int k) const { return prime(k); }
};

par::shared_ptr<sequence> make() { return par::make_shared<sequence>(); }
