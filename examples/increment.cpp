// A loop straight on a std::vector. It arrives as a view, and holds the results when the call returns.
#include <iostream>
#include <par/par.hpp>
#include <vector>

void print(const std::vector<int>& values) {
  const char* between = "[";
  for (const int value : values) {
    std::cout << between << value;
    between = " ";
  }
  std::cout << ']';
}

int main() try {
  std::vector<int> values{0, 1, 2, 3, 4};
  print(values);
  par::for_each(values.size(), [] __device__(int i, par::view<int> v) { v[i] += 1; }, values);
  std::cout << " becomes ";
  print(values);
  std::cout << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
