// A graph of objects on a GPU: sending it, launching on it and walking it.
#include "harness/graphs.hpp"

#include <chrono>

#include "harness/cuda.hpp"

namespace bench {
namespace {

struct flat_node {
  /// A leaf has its slope here, and no children.
  float middle;
  int low, high;
};

int flatten(std::vector<flat_node>& all, int level, float from, float to) {
  const float middle = (from + to) / 2;
  const auto own = static_cast<int>(all.size());
  all.push_back({level == 0 ? from : middle, -1, -1});
  if (level == 0) return own;
  const int low = flatten(all, level - 1, from, middle), high = flatten(all, level - 1, middle, to);
  all[own].low = low, all[own].high = high;
  return own;
}

struct flat_walk {
  par::array<const flat_node> nodes;
  par::array<float> out;
  PAR_FN void operator()(int i) const {
    const float x = graphs::sample(i);
    float steps = 0;
    flat_node here = nodes[0];
    for (; here.low >= 0; ++steps) here = nodes[x < here.middle ? here.low : here.high];
    out[i] = steps + here.middle * x;
  }
};

/// Negative if the result is wrong.
double seconds_to_first_result(const par::array<float>& out) {
  const graphs::walk fresh{graphs::build<graphs::with_par>(), out};
  const auto start = std::chrono::steady_clock::now();
  par::for_each(32, fresh);
  const bool is_right = graphs::is_walk_of(31, out.get(31));
  return is_right ? std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() : -1;
}

void tree() {
  if (!is_wanted("tree of 2^20 objects")) return;
  constexpr int n = 1 << 24;
  const par::array<float> out(n);
  std::vector<flat_node> nodes;
  flatten(nodes, graphs::depth, 0, 1);
  const flat_walk flat{par::array<const flat_node>(nodes), out};
  graphs::with_par::pointer last = graphs::build<graphs::with_par>();
  const graphs::walk linked{last, out};
  const auto walks = [&](int i) {
    return [&, i](const action& run) { return out.fill(0), run(), graphs::is_walk_of(i, out.get(i)); };
  };

  contest all("walk of a tree of 2^20 objects", n, 0, wait_for_gpu);
  all.enter("par, flat", [&] { par::for_each(n, flat); }, walks(n - 1));
  all.enter("par, linked", [&] { par::for_each(n, linked); }, walks(n - 1));
  all.run();

  contest launch("launch on a tree of 2^20 objects", 32, 0, wait_for_gpu);
  launch.enter("par, flat", [&] { par::for_each(32, flat); }, walks(31));
  launch.enter("par, linked", [&] { par::for_each(32, linked); }, walks(31));
  launch.run();

  while (const auto inner = par::dynamic_pointer_cast<graphs::fork<graphs::with_par::pointer>>(last))
    last = inner->high;
  const auto changed = par::static_pointer_cast<graphs::leaf>(last);
  contest change("one change to a tree of 2^20 objects", 32, 0, wait_for_gpu);
  change.enter("par, linked", [&] { ++changed->slope, par::for_each(32, linked); }, walks(31));
  change.run();

  contest first("first loop on a tree of 2^20 objects", 32, 0, wait_for_gpu);
  first.enter_self_timed("par, linked", [&] { return seconds_to_first_result(out); });
  first.run();
}

}  // namespace

void suite() {
  tree();
  graphs::random_numbers("", 1 << 28, wait_for_gpu);
}

}  // namespace bench
