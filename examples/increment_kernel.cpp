// The first kernel of Numba's tutorial: one block of 32 threads adds 1 to 5 elements.
// It runs without its guard first, on the simulator, to show what a GPU would have let through.
#include <iostream>
#include <par/par.hpp>
#include <vector>

constexpr int threads_per_block = 32;

void without_the_guard() {
  const auto on_simulator = par::use(par::simulator());
  const auto increment_by_one = par::kernel([] PAR_FN(par::thread t, par::view<int> an_array) {
    const auto position = t.global_idx().x;
    an_array[position] += 1;
  });
  try {
    increment_by_one[{1, threads_per_block}](par::arange<int>(5).named("an_array"));
    par::synchronize();
  } catch (const par::kernel_error& report) {
    std::cout << "Without the guard, the simulator says:\n" << report.what() << "\n\n";
  }
}

void with_the_guard() {
  const auto increment_by_one = par::kernel([] __device__(par::thread t, par::view<int> an_array) {
    const auto position = t.global_idx().x;
    if (position < an_array.size()) an_array[position] += 1;
    if (position == 0) std::printf("With the guard, %d threads run.\n", t.block_dim().x);
  });
  std::vector<int> an_array{0, 1, 2, 3, 4};
  const auto blocks = (an_array.size() + threads_per_block - 1) / threads_per_block;
  increment_by_one[{blocks, threads_per_block}](an_array);

  std::cout << "On " << par::current_device().name() << ", 0 1 2 3 4 becomes";
  for (const int value : an_array) std::cout << ' ' << value;
  std::cout << '\n';
}

int main() try {
  without_the_guard();
  with_the_guard();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
