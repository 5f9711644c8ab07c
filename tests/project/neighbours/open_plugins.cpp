// Opens each plugin as Python opens an extension, uses it on a thread that ends, and closes it. It does that twice.
#include <dlfcn.h>

#include <cstdio>
#include <span>
#include <thread>

int main(int argc, char** argv) {
  constexpr int n = 1'000'000;
  for (int round = 0; round < 2; ++round) {
    for (const char* const path : std::span(argv, argc).subspan(1)) {
      void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
      if (plugin == nullptr) return std::puts(dlerror()), 1;
      long total = 0;
      std::thread([&] { total = reinterpret_cast<long (*)(int)>(dlsym(plugin, "count"))(n); }).join();
      dlclose(plugin);
      // par's workers still run its code.
      if (total != n || dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr) return 1;
    }
  }
}
