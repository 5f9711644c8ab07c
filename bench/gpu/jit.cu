// What compiling at run time costs: a launch, beside par::kernel's, and a compilation, beside a hit in the cache.
#include <par/jit.hpp>
#include <random>
#include <string>

#include "harness/contest.hpp"

namespace bench {

const char* const source = R"(
__global__ void bump(int* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += 1;
})";

constexpr int size = 1024;

checker adds_one_to(const par::array<int>& a) {
  return [a](const action& run) {
    a.fill(41);
    run();
    return a.to_vector() == std::vector<int>(size, 42);
  };
}

void launches() {
  if (!is_wanted("jit launch")) return;
  const par::array<int> a(size);
  const auto built = par::kernel([] __device__(par::thread t, par::view<int> v, int n) {
    if (t.global_idx().x < n) v[t.global_idx().x] += 1;
  });
  const auto compiled = par::jit::compile(source).kernel("bump");
  const par::jit::loop each("i", "int* a", "a[i] += 1;");
  contest peers("jit launch", size, 0, par::synchronize);
  peers.enter("par::kernel", [&] { built[{size / 256, 256}](a, size); }, adds_one_to(a));
  peers.enter("jit::kernel", [&] { compiled[{size / 256, 256}](a, size); }, adds_one_to(a));
  peers.enter("jit::loop", [&] { each(size, a); }, adds_one_to(a));
  peers.run();
}

void compilations() {
  if (!is_wanted("jit compile")) return;
  const par::array<int> a(size);
  const auto run = [&](const std::string& text, bool cache) {
    par::jit::compile(text, {.cache = cache}).kernel("bump")[{size / 256, 256}](a, size);
  };
  // A new name each time, or the vendor's own cache would answer.
  std::random_device entropy;
  const auto fresh = [&] { return source + ("__global__ void other" + std::to_string(entropy())) + "() {}"; };
  contest peers("jit compile and launch", 1, 0, par::synchronize);
  peers.enter("compiled", [&] { run(fresh(), false); }, adds_one_to(a));
  peers.enter("from the cache", [&] { run(source, true); }, adds_one_to(a));
  peers.run();
}

void suite() {
  launches();
  compilations();
}

}  // namespace bench
