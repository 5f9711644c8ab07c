// Runs both sums of block_reduction.hpp.
//   block_reduction [elements]
#include "block_reduction.hpp"

#include <iostream>
#include <numeric>
#include <par/par.hpp>

#include "command_line.hpp"

long long total_of(const par::array<const float>& partial) {
  return static_cast<long long>(std::accumulate(partial.begin(), partial.end(), 0.0));
}

int main(int argc, char** argv) try {
  const int n = number_argument(argc, argv, 1, "the number of elements", 1'000'000);
  const par::array<float> values(n);
  par::for_each(n, [=] __device__(int i) { values[i] = static_cast<float>(i % 2); });

  const par::array<float> many((n - 1) / reduction_threads + 1), few(256);
  sum_by_halving(values, many);
  sum_by_shuffling(values, few);
  std::cout << "On " << par::current_device().name() << ", the odd numbers below " << n << " are\n  " << total_of(many)
            << " by halving\n  " << total_of(few) << " by shuffling\n";
  return total_of(many) == n / 2 && total_of(few) == n / 2 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
