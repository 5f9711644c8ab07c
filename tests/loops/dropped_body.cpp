// Built without the check for dropped code, as by a plain nvcc.
#include "support/support.hpp"

namespace dropped_body {

// Where a vector is not constexpr, nvcc refuses it.
#if defined(__NVCC__) && defined(__cpp_lib_constexpr_vector)
TEST_CASE("a body with a local vector is an error, and not an empty kernel") {
  const par::array<float> a(64);
  const auto with_vector = [=] __device__(int i) {
    std::vector<float> terms(i % 7 + 3, 1);
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] += terms[k - 1];
    a[i] = terms[i * 5 % terms.size()];
  };
  CHECK_THAT(failure_of([&] { par::for_each(64, with_vector); }), mentions("std::vector") && mentions("dropped_body"));
}
#endif

}  // namespace dropped_body
