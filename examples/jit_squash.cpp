// Compiles a kernel from text and runs it on whichever GPU is there. A plain compiler can build this file.
#include <iostream>
#include <par/jit.hpp>

const char* const source = R"(
__global__ void squash(float* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = 1 / (1 + expf(1 / a[i]));
})";

void print(const char* label, const par::array<float>& values) {
  std::cout << label;
  for (const float value : values) std::cout << ' ' << value;
  std::cout << '\n';
}

int main() try {
  const par::array<float> a{1, 4, 8, 16};
  par::jit::compile(source).kernel("squash")[{1, 32}](a, 4);
  print("kernel:", a);

  // The same, with no grid to choose.
  const par::array<float> b{1, 4, 8, 16};
  par::jit::loop("i", "float* a", "a[i] = 1 / (1 + expf(1 / a[i]));")(b.size(), b);
  print("loop:", b);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
