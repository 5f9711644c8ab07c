// Takes a large array of one kind, fills it on the device, reads one element, and holds it for a while.
//   hold_memory [GiB] [automatic | mirrored | unified | mapped | device] [seconds]
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <par/par.hpp>
#include <stdexcept>
#include <string>
#include <thread>

#include "command_line.hpp"

constexpr double gibibyte = 1 << 30;

double gibibytes_in(const std::string& word) {
  char* stop = nullptr;
  const double size = std::strtod(word.c_str(), &stop);
  if (*stop == '\0' && size >= 1e-6 && size <= 1e6) return size;
  throw std::invalid_argument("argument 1 is the size in GiB, a number such as 4 or 0.5, not \"" + word + '"');
}

par::memory kind_named(const std::string& word) {
  using enum par::memory;
  const std::map<std::string, par::memory> kinds{
      {"automatic", automatic}, {"mirrored", mirrored}, {"unified", unified}, {"mapped", mapped}, {"device", device}};
  if (kinds.contains(word)) return kinds.at(word);
  throw std::invalid_argument("argument 2 is automatic, mirrored, unified, mapped or device, not \"" + word + '"');
}

void print_free_memory(const char* when) {
  const par::device device = par::current_device();
  std::cout << when << ": " << static_cast<double>(device.memory_free()) / gibibyte << " GiB free on " << device.name()
            << '\n'
            << std::flush;
}

void hold(double gibibytes, par::memory kind, int seconds) {
  // Managed memory is granted beyond what a card has, and using it can then stall every program on that card.
  const par::device device = par::current_device();
  if ((kind == par::memory::unified || !device.is_gpu()) &&
      gibibytes * gibibyte > static_cast<double>(device.memory_free())) {
    throw std::invalid_argument("that is more than the device has free; ask for fewer GiB");
  }
  const auto values = par::empty<std::int64_t>(static_cast<par::index_t>(gibibytes * gibibyte / 8), kind);
  par::for_each(values.size(), [=] __device__(par::index_t i) { values[i] = i + 1; });
  std::cout << "The last of " << values.size() << " elements is " << values.get(values.size() - 1) << ", and "
            << par::transfers().bytes_to_device + par::transfers().bytes_to_host << " bytes have moved\n";
  print_free_memory("Holding");
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
}

int main(int argc, char** argv) try {
  const double gibibytes = gibibytes_in(argc > 1 ? argv[1] : "4");
  const par::memory kind = kind_named(argc > 2 ? argv[2] : "automatic");
  const int seconds = number_argument(argc, argv, 3, "the seconds to hold it", 0, 0);

  std::cout << std::fixed << std::setprecision(2);
  print_free_memory("Before");
  hold(gibibytes, kind, seconds);
  // An array is freed in its stream's order.
  par::current_stream().synchronize();
  print_free_memory("After");
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
