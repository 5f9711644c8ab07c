// Kernels and loops from text, on a GPU.
#include <par/jit.hpp>
#include <thread>

#include "support/support.hpp"

namespace jit_launches {

inline par::jit::program program() {
  static const auto compiled = par::jit::compile(R"(
    __device__ int kept;
    struct line { double slope; char offset; };
    extern "C" __global__ void keep(int value) { kept = value; }
    __global__ void recall(int* a) { *a = kept; }
    __global__ void apply(char c, line by, const int* from, double* to) { to[threadIdx.x] = by.slope * from[threadIdx.x] + by.offset + c; }
    template <class T> __global__ void add(T* a, T term, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) a[i] += term;
    }
    __global__ void reverse(int* a) {
      extern __shared__ int tile[];
      tile[threadIdx.x] = a[threadIdx.x];
      __syncthreads();
      a[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
    })",
                                                 {.cache = false});
  return compiled;
}

TEST_CASE("compiled kernels and loops see each other's arrays") {
  const par::array<int> a(1000);
  par::for_each(a.size(), [=] __device__(int i) { a[i] = i; });
  program().kernel("add<int>").for_all(990)(a.slice(10, 1000), 5, 990);
  CHECK(par::sum<int>(a.size(), [=] __device__(int i) { return a[i] - i; }) == 990 * 5);

  std::vector<float> values{1, 2};
  program().kernel("add<float>")[{1, 32}](values, 0.5F, 2);
  CHECK(values == std::vector{1.5F, 2.5F});
}

TEST_CASE("values arrive whole, and an array taken as const stays current on the host") {
  struct line {
    double slope;
    char offset;
  };
  const par::array<int> from{1, 2};
  const par::array<double> to(2);
  program().kernel("apply")[{1, 2}](char{10}, line{0.5, 1}, from, to);
  CHECK(to.to_vector() == std::vector{11.5, 12.0});
  CHECK(transfers_of([&] { CHECK(from[1] == 2); }).bytes_to_host == 0);
}

TEST_CASE("a program's kernels share its variables, and can have dynamic shared memory") {
  const par::array<int> a{1, 2, 3};
  program().kernel("keep")[{1, 1}](7);
  program().kernel("recall")[{1, 1}](a);
  program().kernel("reverse")[{1, 3, 3 * sizeof(int)}](a);
  CHECK(a.to_vector() == std::vector{3, 2, 7});
}

TEST_CASE("bad grids and arguments are refused before the launch") {
  const auto recall = program().kernel("recall");
  const par::array<int> a{-1};
  CHECK_THAT(failure_of([&] { recall[{1, 4096}](a); }), mentions("threads in a block"));
  CHECK_THAT(failure_of([&] { recall[{1, 1}](a, 1); }), mentions("takes 1 argument,"));
  recall[{0, 1}](a);
  CHECK(a[0] == -1);
}

TEST_CASE("code for another architecture is an error that names both") {
  const bool is_amd = par::current_device().vendor() == "AMD";
  const char* const other = is_amd ? "gfx803" : par::current_device().architecture() == "sm_75" ? "sm_90" : "sm_75";
  const auto kernel = par::jit::compile("__global__ void f() {}", {.architecture = other, .cache = false}).kernel("f");
  CHECK_THAT(failure_of<par::no_device>([&] { kernel[{1, 1}](); }),
             mentions(other) && mentions(par::current_device().architecture()));
}

TEST_CASE("a recording outlives its kernel, and threads can share one") {
  const par::array<int> a(4), b(4);
  par::record([&] { program().kernel("add<int>")[{1, 4}](a, 2, 4); }).replay(50);
  const auto add = program().kernel("add<int>");
  const auto add_often = [&](const par::array<int>& to) {
    for (int time = 0; time < 100; ++time) add[{1, 4}](to, 1, 4);
  };
  std::thread other(add_often, b);
  add_often(a);
  other.join();
  CHECK((a[3] == 200 && b[3] == 100));
}

TEST_CASE("a loop from text runs each index once") {
  const par::jit::options how{.headers = {{"code.h", "__device__ int code(int y, int x) { return 1000 * y + x; }"}},
                              .cache = false};
  const par::jit::loop mark("y, x", "int* u, int width", "if (x == 1) return; u[(y + 5) * width + x] += code(y, x);",
                            how);
  const par::array<int, 2> u(305, 701);
  mark(par::ndrange(par::range(299, -6, -1), par::range(1, 701, 3)), u, 701);
  mark(par::ndrange(0, 9), u, 701);
  CHECK(par::count_if(u.shape(), [=] __device__(int y, int x) {
          return u(y, x) != (x % 3 == 1 && x != 1 ? 1000 * (y - 5) + x : 0);
        }) == 0);

  const par::array<int> seen(5);
  const par::jit::loop sample("i", "int* seen", "if (i % (1 << 30) == 0) atomicAdd(seen + (i >> 30), 1);", how);
  sample((par::index_t{1} << 32) + 1, seen);
  CHECK(seen.to_vector() == std::vector{1, 1, 1, 1, 1});
}

}  // namespace jit_launches
