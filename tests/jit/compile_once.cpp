// Tries to compile, and then runs a loop whatever came of that.
#include <iostream>
#include <par/jit.hpp>

int main() try {
  try {
    par::jit::compile("__global__ void f() {}", {.architecture = "sm_90", .cache = false});
  } catch (const par::no_device& failure) {
    std::cout << failure.what() << '\n';
  }
  std::cout << "loops still run: " << par::sum<int>(3, [](int i) { return i; }) << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
