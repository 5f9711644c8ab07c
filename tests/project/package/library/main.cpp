#include <cstdio>
#include <exception>

void add_and_print();

int main() try { add_and_print(); } catch (const std::exception& failure) {
  std::puts(failure.what());
}
