// A graph of objects on the CPU, beside std::shared_ptr with threads.
#include "harness/graphs.hpp"

#include <memory>

#include "harness/threads.hpp"

namespace bench {
namespace {

struct with_std {
  using pointer = std::shared_ptr<graphs::node>;
  template <class T>
  static pointer make(auto&&... arguments) {
    return std::make_shared<T>(std::forward<decltype(arguments)>(arguments)...);
  }
};

void tree(const std::string& work, int depth) {
  if (!is_wanted(work)) return;
  constexpr int n = 1 << 22;
  const with_std::pointer theirs = graphs::build<with_std>(depth);
  const graphs::walk ours{graphs::build<graphs::with_par>(depth), par::array<float>(n)};
  const auto agrees = [&](const action& run) {
    return ours.out.fill(0), run(), ours.out[n - 1] == theirs->at(graphs::sample(n - 1));
  };
  const auto with_threads = [&] {
    float* const out = ours.out.data();
    in_threads(n, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) out[i] = theirs->at(graphs::sample(i));
    });
  };
  contest walks(work, n, 0);
  walks.let_pools_rest();
  walks.enter("std::thread", with_threads, agrees);
  walks.enter("par", [&] { par::for_each(n, ours); }, agrees);
  walks.run();
}

}  // namespace

void suite() {
  tree("CPU walk of a large tree", graphs::depth);
  tree("CPU walk of a cached tree", 10);
  graphs::random_numbers("CPU ", 1 << 26, [] {});
}

}  // namespace bench
