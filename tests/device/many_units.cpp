// One array passes through units from different compilers and flags, two shared libraries, and a plugin that
// is loaded with a copy of par of its own.
#include <dlfcn.h>

#include <filesystem>
#include <iostream>

#include "shared_loop.hpp"

int main(int /*argc*/, char** argv) try {
  const par::array<int> values(1000);
  for (const auto step : {in_optimised_unit, in_plain_unit, in_unoptimised_unit, in_first_library, in_second_library}) {
    step(values);
  }
  void* const plugin =
      dlopen(std::filesystem::absolute(argv[0]).replace_filename(PLUGIN).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) throw std::runtime_error(dlerror());
  reinterpret_cast<decltype(&in_plugin)>(dlsym(plugin, "in_plugin"))(values);
  in_plain_unit(values);
  in_first_library(values);

  const auto before = par::transfers().bytes_to_host;
  std::cout << "result " << values[999] << ", then " << par::transfers().bytes_to_host - before << " bytes came back\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
