// NVRTC itself, for a named architecture, so that no GPU is needed.
#include <par/jit.hpp>

#include "jit/compiler.hpp"
#include "support/support.hpp"

#if __has_include(<catch2/generators/catch_generators.hpp>)
#include <catch2/generators/catch_generators.hpp>
#endif

namespace compiling {

inline par::jit::program compile(const std::string& source, par::jit::options how = {}) {
  if (how.architecture.empty()) how.architecture = "sm_90";
  how.cache = false;
  return par::jit::compile(source, how);
}

/// Arguments that pass their checks get as far as the lack of a GPU.
constexpr const char* accepted = "runs only on a GPU";

TEST_CASE("a compile error holds the whole log, and warnings are kept", "[cpu]") {
  const auto log =
      failure_of<par::compile_error>([] { compile("__global__ void f() { oops;\n again; }", {.name = "mine.cu"}); });
  CHECK_THAT(log, mentions("mine.cu(1)") && mentions("oops") && mentions("mine.cu(2)") && mentions("again"));
  CHECK_THAT(compile("__global__ void f() { int idle; }").log(), mentions("idle"));
  CHECK_THAT(failure_of<par::compile_error>([] { compile("", {.flags = {"--nonsense"}}); }), mentions("--nonsense"));
  CHECK_THAT(failure_of([] { compile("", {.architecture = "hopper"}); }), mentions("sm_90, compute_80 or gfx90a"));
  CHECK_THAT(failure_of<par::no_device>([] { par::jit::compile(""); }), mentions("name an architecture"));
}

TEST_CASE("flags, given headers and the toolkit's headers reach the compiler", "[cpu]") {
  const char* const source =
      "#include \"sizes.h\"\n#include <cuda_fp16.h>\nstatic_assert(TILE == tile + sizeof(__half));";
  CHECK(compile(source, {.flags = {"-DTILE=6"}, .headers = {{"sizes.h", "constexpr int tile = 4;"}}}).architecture() ==
        "sm_90");
  CHECK_THROWS_AS(compile(source, {.flags = {"-DTILE=7"}, .headers = {{"sizes.h", "constexpr int tile = 4;"}}}),
                  par::compile_error);
}

TEST_CASE("kernels are found by their names in C++", "[cpu]") {
  const auto program =
      compile("namespace in { template <class T> __global__ void set(T) {} } __global__ void none() {}",
              {.kernels = {"in::set<char>"}});
  CHECK_THAT(failure_of([&] { program.kernel("none")[{1, 1}](); }), mentions(accepted));
  CHECK_THAT(failure_of([&] { program.kernel("in::set<char>")[{1, 1}]('a'); }), mentions(accepted));
  CHECK_THAT(failure_of([&] { program.kernel("in::set<double>")[{1, 1}](1.0); }), mentions(accepted));
  CHECK_THAT(failure_of<par::compile_error>([&] { program.kernel("set<int>"); }), mentions("\"set<int>\" is not one"));
}

TEST_CASE("arguments are checked in number, size and kind", "[cpu]") {
  struct pair {
    int first, second;
  };
  const auto kernel = compile(R"(struct pair { int first, second; }; struct hidden;
      __global__ void f(float* __restrict__ a, const float4* b, int n, pair p, hidden* h, const void* v) {})",
                              {.architecture = GENERATE("sm_90", "compute_80")})
                          .kernel("f");
  const par::array<float> a(4);
  const auto call = [&](const auto&... arguments) { return failure_of([&] { kernel[{1, 1}](arguments...); }); };
  CHECK_THAT(call(a, a.read_only(), 1U, pair{}, nullptr, std::vector{1}), mentions(accepted));
  CHECK_THAT(call(a), mentions("f takes 6 arguments") && mentions("compiling.cpp") && mentions("gives 1"));
  CHECK_THAT(call(a, a, a.size(), pair{}, a, a),
             mentions("an integer of 4 bytes as argument 3") && mentions("of 8 bytes"));
  CHECK_THAT(call(a, a, 1.0F, pair{}, a, a), mentions("gives a float of 4 bytes"));
  CHECK_THAT(call(a, a, 1, 'p', a, a), mentions("a struct of 8 bytes as argument 4"));
  CHECK_THAT(call(par::array<double>(4), a, 1, pair{}, a, a), mentions("gives an array of 8-byte floats"));
  CHECK_THAT(call(a.read_only(), a, 1, pair{}, a, a), mentions("gives a read-only array"));
  CHECK_THAT(call(1.0, a, 1, pair{}, a, a), mentions("as argument 1"));
  CHECK_THAT(call(a.slice(0, 4, 2), a, 1, pair{}, a, a), mentions("no gaps"));
}

TEST_CASE("a loop's mistakes are named", "[cpu]") {
  const par::jit::options how{.architecture = "sm_90", .cache = false};
  const par::jit::loop fill("y, x", "int* a", "a[y] = x", how);
  const par::array<int> a(4);
  CHECK_THAT(failure_of([&] { fill(par::ndrange(2, 2), a); }), mentions(accepted));
  CHECK_THAT(failure_of([&] { fill(4, a); }), mentions("names 2 indices, but its space has 1"));
  CHECK_THAT(failure_of([&] { fill(par::ndrange(2, 2)); }), mentions("takes 1 argument,"));
  CHECK_THAT(failure_of<par::compile_error>([&] { par::jit::loop("i", "", "\noops;", how); }), mentions("body(2)"));
  for (const char* const indices : {"", "int i", "i,", "a, b, c, d, e"}) {
    CHECK_THAT(failure_of([&] { par::jit::loop(indices, "", "", how); }), mentions("1 to 4 names"));
  }
}

TEST_CASE("a GPU that is newer than the compiler gets PTX", "[cpu]") {
  using namespace par::detail::rtc;
  const compiler& nvrtc = compiler::of(target::named("sm_90"));
  CHECK(nvrtc.nearest_known("sm_90") == "sm_90");
  CHECK(nvrtc.nearest_known("sm_95") == "compute_90");
}

}  // namespace compiling
