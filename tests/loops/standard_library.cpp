// Parts of the standard library that work in a body, although nvcc has no code for all that they use.
#include <array>
#include <complex>
#include <optional>
#include <variant>

#include "support/support.hpp"

namespace standard_library {

// The optimiser of nvcc 12.0 crashes on this.
#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ > 1200
TEMPLATE_TEST_CASE("std::complex computes in a body what it does on the host", "", float, double) {
  using number = std::complex<TestType>;
  const par::array<number> in{{1, 2}, {3, 4}}, out(6);
  par::for_each(1, [=] __device__(int) {
    const number a = in[0], b = in[1];
    out[0] = a * b;
    out[1] = a * b / b;
    out[2] = a + b - TestType{1};
    out[3] = -a * TestType{2};
    out[4] = std::conj(a) / TestType{2} - b;
    out[5] = number(std::complex<double>(std::complex<float>(b))) + std::norm(b) * (a == b ? 0 : 1);
  });
  CHECK(out.to_vector() == std::vector<number>{{-5, 10}, {1, 2}, {3, 6}, {-2, -4}, {-2.5, -5}, {28, 4}});
}
#endif

// clang refuses these in a GPU's code, and names the function that throws.
#if !PAR_DETAIL_GPU_COMPILER || defined(__NVCC__)
TEST_CASE("a path that only throws does not keep a body from being built") {
  const par::array<int> out{1, 2};
  par::for_each(2, [=] __device__(int i) {
    const std::optional<int> maybe = out[i] > 0 ? std::optional(out[i]) : std::nullopt;
    const std::variant<float, int> either = 10 * i;
    const std::array<int, 2> hundreds{100, 200};
    out[i] = maybe.value() + std::get<int>(either) + hundreds.at(i);
  });
  CHECK(out.to_vector() == std::vector{101, 212});
}
#endif

}  // namespace standard_library
