// product_into on the CPU, against OpenMP and OpenBLAS.
#include "harness/products.hpp"

#ifdef HAS_OPENBLAS
#include <cblas.h>
#endif

namespace bench {

void multiply_with_openmp(float* out, const float* a, const float* b, std::ptrdiff_t n);

void suite() {
  using namespace products;
  const std::string work = "CPU product";
  if (!is_wanted(work)) return;
  constexpr int n = 1024;
  const par::view<float, 3> a = random_batch<float>(1, n, n, 1), b = random_batch<float>(1, n, n, 2),
                            out = par::array<float, 3>(1, n, n);
  const checker multiplies = has_corners(out, a, b, 0.0F, multiply_add);
  contest peers(work, std::int64_t{n} * n * n, 0);
  peers.enter("par", [&] { par::product_into(out, a, b); }, multiplies);
  peers.enter("OpenMP, native", [&] { multiply_with_openmp(out.data(), a.data(), b.data(), n); }, multiplies);
#ifdef HAS_OPENBLAS
  peers.enter(
      "OpenBLAS",
      [&] {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, b.data(), n, 0, out.data(), n);
      },
      multiplies);
#endif
  // OpenBLAS's threads spin for about a tenth of a second.
  peers.let_pools_rest(std::chrono::milliseconds(200));
  peers.run();
}

}  // namespace bench
