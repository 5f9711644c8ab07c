// What ends the process, or reads the environment.
#include <cstdio>
#include <exception>
#include <par/par.hpp>
#include <string>
#include <string_view>
#include <vector>

int main(int argc, char** argv) try {
  const std::string_view task = argc > 1 ? argv[1] : "";
  if (task == "order") {
    std::printf("order:");
    par::for_each(8, [](int i) { std::printf(" %d", i); });
    par::kernel([](par::thread t) { std::printf("\n%d lanes\n", t.warp().size()); })[{1, 1}]();
    par::synchronize();
    return 0;
  }

  if (task == "mistake") {
    const par::array<int> sizes(4);
    par::for_each(4, [=](int i) { sizes[i] += std::printf("%s", std::string(100, '\0').c_str()) + 1; });
    std::printf("went on with %d\n", sizes[3]);
    return 0;
  }

  const auto values = par::array<int>{7, 7}.named("values");
  volatile int* kept = values.data();
  std::printf("before the loop\n");
  if (task == "write") {
    par::for_each(2, [input = values.read_only()](int i) { PAR_ASSERT(input[i] == 7); });
    std::printf("still reads %d\n", kept[1]);
    kept[1] = 0;
    return 0;
  }
  par::for_each(2, [=](int i) { values[i] += 1; });
  if (task == "fresh") kept = values.data();
  std::printf("reads %d\n", kept[1]);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
