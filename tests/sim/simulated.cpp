// What ends the process, or reads the environment.
#include <cstdio>
#include <exception>
#include <functional>
#include <par/par.hpp>
#include <par/shared_ptr.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

struct branch {
  par::vector<int> values{7};
  par::vector<par::shared_ptr<branch>> children{nullptr};
};

void keep_in_graph(std::string_view use) {
  const auto root = par::make_shared<branch>();
  volatile int& value = root->values[0];
  par::shared_ptr<branch>& child = root->children[0];
  par::for_each(1, [=](int) { root->values[0] += 1; });
  if (use == "pointer") child = par::make_shared<branch>();
  if (use == "write") {
    std::printf("still reads %d\n", std::as_const(root->values)[0]);
    value = 0;
  }
  std::printf("reads %d\n", value);
}

void keep_in_nest() {
  using table = par::vector<par::vector<int>>;
  table rows{{7}};
  const volatile int& value = rows[0][0];
  par::for_each(1, [](int, table& all) { all[0][0] += 1; }, std::ref(rows));
  std::printf("reads %d\n", value);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view task = argc > 1 ? argv[1] : "";
  if (task == "order") {
    std::printf("order:");
    par::for_each(8, [](int i) { std::printf(" %d", i); });
    par::kernel([](par::thread t) { std::printf("\n%d lanes\n", t.warp().size()); })[{1, 1}]();
    par::synchronize();
    return 0;
  }

  if (task == "graph") return keep_in_graph(argv[2]), 0;
  if (task == "nest") return keep_in_nest(), 0;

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
