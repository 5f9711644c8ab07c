// The matrix product with OpenMP, with its loops exchanged so that the innermost vectorises.
#include <algorithm>
#include <cstddef>

namespace bench {

void multiply_with_openmp(float* __restrict out, const float* __restrict a, const float* __restrict b,
                          std::ptrdiff_t n) {
#pragma omp parallel for
  for (std::ptrdiff_t y = 0; y < n; ++y) {
    std::fill_n(out + y * n, n, 0.0F);
    for (std::ptrdiff_t k = 0; k < n; ++k) {
      for (std::ptrdiff_t x = 0; x < n; ++x) out[y * n + x] += a[y * n + k] * b[k * n + x];
    }
  }
}

}  // namespace bench
