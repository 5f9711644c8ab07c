#include "teams/team_work.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"

#include <cstring>
#include <map>

namespace par::detail {
namespace {

/// For too few indices to go round: the caller runs them one by one, and the pool shares their inner loops.
class whole_pool final : public team_helper {
 public:
  whole_pool() { shortest = 2; }

  void share(const inner_loop& loop, void* root) override {
    const index_t size = loop.space.size();
    // An inner loop inside another is for the simulator to refuse. Here it only has to end.
    const bool is_nested = is_sharing_.exchange(true);
    std::atomic<float> unknown_pace{0};
    const host::timed_parts parts(is_nested ? unknown_pace : paces_[loop.run_many], size);
    const aligned_room nodes(parts.count, std::max<std::size_t>(loop.value_size, 1));
    const struct lent_pool {
      std::atomic<bool>& is_sharing;
      bool was_sharing;
      ~lent_pool() {
        mode.in_host_body = true;
        is_sharing = was_sharing;
      }
    } until_done{is_sharing_, is_nested};
    mode.in_host_body = is_nested;
    parts.run([&](index_t begin, index_t end) {
      for (index_t node = begin; node < end; ++node) {
        loop.run_many(loop.items, node * parts.length, std::min(parts.length, size - node * parts.length),
                      nodes.at(node));
      }
    });
    join_nodes(loop, nodes, parts.count, root);
  }

 private:
  std::atomic<bool> is_sharing_{false};
  std::map<decltype(inner_loop::run_many), std::atomic<float>> paces_;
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

void team_work::run_on_host(const void* closure) const {
  std::atomic<float>& pace = state_of(what).host_nanoseconds_each;
  const auto run = [&](index_t first, index_t last, team_helper* helper) {
    run_located(space, first, last, what.where, [&](index_t& failed) {
      code_->run_positions(closure, {{}, 0, false, helper}, space, first, last, failed);
    });
  };

  const bool leaves_threads_idle = 4 * size < 3 * parts_in(size, host::thread_count()) * host::thread_count();
  const bool is_quick = pace > 0 && pace < shared_index_nanoseconds;
  if (!leaves_threads_idle || is_quick || mode.in_host_body) {
    return host::run_chunks(pace, size, [&](index_t first, index_t last) { run(first, last, nullptr); });
  }
  whole_pool helper;
  std::atomic<float> whole{0};
  host::run_chunks(whole, 1, [&](index_t /*begin*/, index_t /*end*/) { run(0, size, &helper); });
  pace = whole / static_cast<float>(size);
}

void launch_teams(const task& what, const team_code& code, const index_space& space) {
  const team_work job(what, code, space);
  if (job.size > 0) submit(job);
}

void refuse_inner_index(index_t index, index_t lowest, index_t highest) {
  throw body_fault(text("par: an inner loop reaches index ", index, ", but its body's parameter holds only ", lowest,
                        " to ", highest, "; make it a par::index_t"));
}

}  // namespace par::detail
