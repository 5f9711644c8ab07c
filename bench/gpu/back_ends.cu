// The vector add, with no peer, so that it builds for every back end. Compare the builds' results on one card.
#include <cstdint>
#include <par/par.hpp>
#include <string>

#include "harness/contest.hpp"

namespace bench {

template <class T>
void vector_add(const std::string& work, int size) {
  if (!is_wanted(work)) return;
  const par::array<T> a(size), b(size), c(size);
  par::for_each(size, [=] __device__(int i) {
    a[i] = static_cast<T>(i % 97);
    b[i] = static_cast<T>(i % 89 + 1);
  });
  const auto add = [=] __device__(int i) { c[i] = a[i] + b[i]; };
  const auto is_right = [=] __device__(int i) { return c[i] == static_cast<T>(i % 97 + i % 89 + 1); };
  const std::string id = par::current_device().id();
  contest peers(work, size, 3.0 * size * sizeof(T), par::synchronize);
  peers.enter(
      "par on " + id.substr(0, id.find(':')), [&] { par::for_each(size, add); },
      [&](const action& run) {
        c.fill(0);
        run();
        return par::all_of(size, is_right);
      });
  peers.run();
}

void suite() {
  vector_add<float>("back end add f32", 1 << 28);
  vector_add<std::uint8_t>("back end add u8", 1 << 30);
}

}  // namespace bench
