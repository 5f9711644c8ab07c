// AMD's hiprtc itself, for named architectures, so that no GPU is needed.
#include <par/jit.hpp>

#include "support/support.hpp"

namespace for_amd {

/// Arguments that pass their checks get as far as the lack of a GPU.
constexpr const char* accepted = "runs only on a GPU";

TEST_CASE("kernels and loops compile for waves of 64 and of 32, and their arguments are checked", "[cpu]") {
  const par::array<float> a(4);
  for (const char* const architecture : {"gfx90a", "gfx942", "gfx1100"}) {
    CAPTURE(architecture);
    const par::jit::options how{.architecture = architecture, .cache = false};
    const auto program =
        par::jit::compile("template <class T> __global__ void set(T* a, int n) { a[threadIdx.x] = n; }", how);
    CHECK(program.architecture() == architecture);
    const auto set = program.kernel("set<float>");
    CHECK_THAT(failure_of([&] { set[{1, 1}](a, 1); }), mentions(accepted));
    CHECK_THAT(failure_of([&] { set[{1, 1}](a, 1.0); }), mentions("an integer of 4 bytes as argument 2"));

    const par::jit::loop fill("y, x", "float* a", "a[y] = sqrtf(x)", how);
    CHECK_THAT(failure_of([&] { fill(par::ndrange(2, 2), a); }), mentions(accepted));
    CHECK_THAT(failure_of<par::compile_error>([&] { par::jit::loop("i", "", "\noops;", how); }), mentions("oops"));
  }
}

}  // namespace for_amd
