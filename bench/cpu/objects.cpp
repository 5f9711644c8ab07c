// Objects on the CPU, and par::vector beside std::vector on the host.
#include "harness/objects.hpp"

#include <vector>

namespace bench {
namespace {

constexpr int count = 1 << 20;

template <class Vector>
[[gnu::noinline]] long push(Vector& values) {
  values.clear();
  for (int i = 0; i < count; ++i) values.push_back(i);
  return values.back();
}

template <class Vector>
[[gnu::noinline]] long index(Vector& values) {
  for (int i = 0; i < count; ++i) values[i] = values[i] / 2 + i / 2;
  return values[count - 1];
}

template <class Vector>
[[gnu::noinline]] long iterate(Vector& values) {
  long total = 0;
  for (const int each : values) total += each;
  return total;
}

void on_host(const std::string& work, const auto& use) {
  if (!is_wanted(work)) return;
  std::vector<int> theirs;
  par::vector<int> ours;
  long wanted = 0, result = 0;
  const auto agrees = [&](const action& run) { return push(ours), push(theirs), run(), result == wanted; };
  push(ours), push(theirs), wanted = use(theirs);
  contest host(work, count, 0);
  host.enter("std::vector", [&] { result = use(theirs); }, agrees);
  host.enter("par", [&] { result = use(ours); }, agrees);
  host.run();
}

}  // namespace

void suite() {
  objects::run("CPU launch on an object", 1024, [] {});
  objects::run("CPU cached loop on an object", 1 << 16, [] {});
  objects::run("CPU loop on an object", 1 << 24, [] {});
  on_host("host push_back", [](auto& values) { return push(values); });
  on_host("host indexing", [](auto& values) { return index(values); });
  on_host("host iteration", [](auto& values) { return iterate(values); });
}

}  // namespace bench
