#include "teams/team_work.hpp"

#include "base/assertion.hpp"
#include "base/pool.hpp"
#include "base/rounding.hpp"
#include "base/text.hpp"
#include "host/parallel.hpp"
#include "launch/launch.hpp"
#include "launch/site.hpp"
#include "memory/ledger.hpp"

#include <cstring>
#include <map>
#include <utility>

namespace par::detail {
namespace {

/// For too few indices to go round: the caller runs them one by one, and the pool shares their inner loops.
class whole_pool final : public team_helper {
 public:
  whole_pool() { shortest = 2; }

  void share(const inner_loop& loop, void* root) override {
    const index_t size = loop.space.size();
    const index_t length = power_of_two_over(parts_in(size, index_t{16} * host::thread_count()));
    const index_t count = parts_in(size, length);
    const aligned_room nodes(count, std::max<std::size_t>(loop.value_size, 1));
    // An inner loop inside another is for the simulator to refuse. Here it only has to end.
    const bool is_nested = is_sharing_.exchange(true);
    std::atomic<float> unknown_pace{0};
    std::atomic<float>& each = is_nested ? unknown_pace : paces_[loop.run_many];
    std::atomic<float> pace = each * static_cast<float>(length);
    const struct lent_pool {
      std::atomic<bool>& is_sharing;
      bool was_sharing;
      ~lent_pool() {
        mode.in_host_body = true;
        is_sharing = was_sharing;
      }
    } until_done{is_sharing_, is_nested};
    mode.in_host_body = is_nested;
    host::run_chunks(pace, count, [&](index_t begin, index_t end) {
      os::call_with_escape([&] {
        for (index_t node = begin; node < end; ++node) {
          loop.run_many(loop.items, node * length, std::min(length, size - node * length), nodes.at(node));
        }
      });
    });
    each = pace / static_cast<float>(length);
    join_nodes(loop, nodes, count, root);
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

bool team_work::check(const signature& body, backend& on) const {
  check_indices(space, body, what.where);
  if (scratch_bytes_ == 0) return true;
  const std::size_t room = &on == &host_backend() ? on.facts.memory_total : ledger::of(on).limit();
  if (scratch_bytes_ <= room) return true;
  throw out_of_memory(text("par: each index of the loop at ", place_text(what.where), " asks for ",
                           bytes_text(scratch_bytes_), " of scratch, and ", on.facts.name, " has ", bytes_text(room),
                           " in all; scratch is for one index, and not for the whole loop"));
}

void team_work::run_on_host(const void* closure) const {
  std::atomic<float>& pace = state_of(what).host_nanoseconds_each;
  std::vector<aligned_room> scratch(scratch_bytes_ > 0 ? host::thread_count() : 0);
  const auto run = [&](index_t begin, index_t end, team_helper* helper) {
    team_state team;
    team.helper = helper;
    if (scratch_bytes_ > 0) {
      aligned_room& own = scratch[host::running_lane()];
      if (own.at(0) == nullptr) own = aligned_room(1, scratch_bytes_);
      team.scratch.data = own.at(0);
    }
    run_located(space, begin, end, what.where,
                [&](index_t& failed) { code_->run_positions(closure, team, space, begin, end, failed); });
  };

  const bool leaves_threads_idle = 4 * size < 3 * parts_in(size, host::thread_count()) * host::thread_count();
  const bool is_quick = pace > 0 && pace < shared_index_nanoseconds;
  if (!code_->takes_team || !leaves_threads_idle || is_quick || mode.in_host_body) {
    return host::run_chunks(pace, size, [&](index_t begin, index_t end) { run(begin, end, nullptr); });
  }
  whole_pool helper;
  std::atomic<float> whole{0};
  host::run_chunks(whole, 1, [&](index_t /*begin*/, index_t /*end*/) { run(0, size, &helper); });
  pace = whole / static_cast<float>(size);
}

void launch_teams(const task& what, const team_code& code, const index_space& space, std::size_t scratch_bytes) {
  const team_work job(what, code, space, scratch_bytes);
  if (job.size > 0) submit(job);
}

void refuse_inner_index(index_t index, index_t lowest, index_t highest) {
  throw body_fault(text("par: an inner loop reaches index ", index, ", but its body's parameter holds only ", lowest,
                        " to ", highest, "; make it a par::index_t"));
}

void refuse_scratch_count(index_t count, std::size_t element_size) {
  throw error(text("par: scratch cannot have ", count, " elements of ", element_size, " bytes"));
}

}  // namespace par::detail
