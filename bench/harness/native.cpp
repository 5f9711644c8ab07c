// The best that a compiler makes of a body when it is told the machine, and that the indices are independent.
#include "harness/vectors.hpp"

namespace bench {

template <class Body, class T>
void run_native([[maybe_unused]] raw_array<const T, Body::rank> a, [[maybe_unused]] raw_array<const T, Body::rank> b,
                [[maybe_unused]] raw_array<T, Body::rank> c) {
#ifdef _OPENMP
  const int threads = par::cpu().multiprocessors(), first = Body::border, end = c.shape.along[0] - first;
  if constexpr (Body::rank == 1) {
#pragma omp parallel for simd num_threads(threads) firstprivate(a, b, c)
    for (int i = first; i < end; ++i) Body{}(i, a, b, c);
  } else {
    const int right = c.shape.along[1] - first;
#pragma omp parallel for num_threads(threads) firstprivate(a, b, c, right)
    for (int y = first; y < end; ++y) {
#pragma omp simd
      for (int x = Body::border; x < right; ++x) Body{}(y, x, a, b, c);
    }
  }
#endif
}

template <class Body, class T>
using native_loop = void(raw_array<const T, Body::rank>, raw_array<const T, Body::rank>, raw_array<T, Body::rank>);

template native_loop<add, float> run_native<add, float>;
template native_loop<add, std::uint8_t> run_native<add, std::uint8_t>;
template native_loop<heat, float> run_native<heat, float>;
template native_loop<life, std::uint8_t> run_native<life, std::uint8_t>;
template native_loop<polynomial, float> run_native<polynomial, float>;
template native_loop<n_body, float> run_native<n_body, float>;
template native_loop<ray_to_sphere, float> run_native<ray_to_sphere, float>;
template native_loop<hash, std::uint32_t> run_native<hash, std::uint32_t>;
template native_loop<black_scholes<true>, float> run_native<black_scholes<true>, float>;
template native_loop<triangle, std::uint32_t> run_native<triangle, std::uint32_t>;

}  // namespace bench
