// Lists the GPUs of every vendor, then the CPU and the simulator.
#include <iostream>
#include <par/device.hpp>

int main() try {
  for (const par::device& device : par::devices()) {
    std::cout << device.id() << ": " << device.name() << " (" << device.architecture() << "), "
              << (device.memory_free() >> 20) << " of " << (device.memory_total() >> 20) << " MiB free\n";
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
