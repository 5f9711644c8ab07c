#include "teams/shared_pool.hpp"

#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "host/parallel.hpp"
#include "os/escape.hpp"

#include <algorithm>
#include <cstring>

namespace par::detail {
namespace {

/// The caller runs the body, and the pool's threads take part in each inner loop.
class whole_pool final : public team_helper {
 public:
  whole_pool() { shortest = 2; }

  void share(const inner_loop& loop, void* root) override {
    // An inner loop inside another is for the simulator to refuse. Here it only has to end.
    const bool is_nested = is_sharing_.exchange(true);
    const struct lent_pool {
      std::atomic<bool>& is_sharing;
      bool was_sharing;
      ~lent_pool() {
        mode.in_host_body = true;
        is_sharing = was_sharing;
      }
    } until_done{is_sharing_, is_nested};
    mode.in_host_body = is_nested;
    loop.value_size == 0 ? share_indices(loop) : share_nodes(loop, root);
  }

 private:
  static void share_indices(const inner_loop& loop) {
    const auto run = [items = loop.items, run_many = loop.run_many](index_t begin, index_t end) {
      nothing none;
      os::call_with_escape([&] { run_many(items, begin, end - begin, &none); });
    };
    host::run_chunks(*loop.pace, loop.space.size(), run, true);
  }

  static void share_nodes(const inner_loop& loop, void* root) {
    const index_t size = loop.space.size();
    const host::timed_parts parts(*loop.pace, size);
    const aligned_room nodes(parts.count, loop.value_size);
    parts.run([&](index_t begin, index_t end) {
      for (index_t node = begin; node < end; ++node) {
        loop.run_many(loop.items, node * parts.length, std::min(parts.length, size - node * parts.length),
                      nodes.at(node));
      }
    });
    join_nodes(loop, nodes, parts.count, root);
  }

  std::atomic<bool> is_sharing_{false};
};

/// Below this, the indices are too quick for their inner loops to be worth sharing.
constexpr float shared_index_nanoseconds = 20'000;

}  // namespace

void join_nodes(const inner_loop& loop, const aligned_room& nodes, index_t count, void* root) {
  if (loop.value_size == 0 || count == 0) return;
  for (index_t half = 1; half < count; half *= 2) {
    for (index_t left = 0; left + half < count; left += 2 * half) {
      loop.join(loop.items, nodes.at(left), nodes.at(left + half));
    }
  }
  std::memcpy(root, nodes.at(0), loop.value_size);
}

bool run_teams_on_host(std::atomic<float>& pace, index_t count,
                       const std::function<void(index_t, index_t, const team_state&)>& run) {
  const bool leaves_threads_idle = 4 * count < 3 * parts_in(count, host::thread_count()) * host::thread_count();
  const bool is_quick = pace > 0 && pace < shared_index_nanoseconds;
  if (!leaves_threads_idle || is_quick || mode.in_host_body) {
    host::run_chunks(pace, count, [&](index_t first, index_t last) { run(first, last, {}); });
    return false;
  }
  whole_pool helper;
  std::atomic<float> whole{0};
  host::run_chunks(whole, 1, [&](index_t /*begin*/, index_t /*end*/) { run(0, count, {{}, 0, false, &helper}); });
  pace = whole / static_cast<float>(count);
  return true;
}

}  // namespace par::detail
