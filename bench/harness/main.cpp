// A benchmark program. Its arguments, if any, are parts of the names of the work to time.
#include <algorithm>
#include <cstdio>
#include <exception>

#include "harness/contest.hpp"

namespace {
std::vector<std::string> wanted_parts;
}

bool bench::is_wanted(const std::string& work) {
  return wanted_parts.empty() || std::ranges::any_of(wanted_parts, [&](const std::string& part) {
           return work.find(part) != std::string::npos;
         });
}

int main(int argc, char** argv) try {
  wanted_parts.assign(argv + 1, argv + argc);
  bench::suite();
  return bench::any_wrong() ? 1 : 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
