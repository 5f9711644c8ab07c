// Teams on the simulator. A team has two members, which take turns between inner loops: whatever the second changes, a
// GPU would do once for each member. Each inner index is a thread of its own.
#include "base/assertion.hpp"
#include "base/text.hpp"
#include "os/fiber.hpp"
#include "sim/context.hpp"
#include "sim/shuffle.hpp"
#include "teams/team_work.hpp"

#include <array>
#include <cstring>
#include <optional>
#include <utility>

namespace par::detail {
namespace {

class watched_scratch {
 public:
  watched_scratch(sim::checker& checks, std::size_t bytes)
      : checks_(checks),
        room_(1, bytes),
        memory_(checks, room_.at(0), std::make_shared<sim::shadow>(bytes, sim::unwritten::some), "scratch", true) {}

  /// For the next index, without values.
  reference renew() {
    checks_.judge_unwritten(true);
    if (memory_.history->bytes() > 0) checks_.shared.assign(1, &memory_);
    sim::fill(memory_.start, memory_.history->bytes(), checks_.shared_filler());
    memory_.cover();
    checks_.resume(0);
    return {memory_.start, &memory_};
  }

 private:
  sim::checker& checks_;
  aligned_room room_;
  sim::watched_memory memory_;
};

class simulated_team final : public team_helper {
 public:
  simulated_team(const team_code& code, const void* closure, sim::context& simulated)
      : code_(code), closure_(closure), simulated_(simulated), checks_(simulated.checks), second_(serve, this) {}

  ~simulated_team() {
    is_abandoned_ = true;
    if (seconds_loop_ != nullptr) switch_members();
  }
  simulated_team(const simulated_team&) = delete;
  simulated_team& operator=(const simulated_team&) = delete;

  void run(const index_t* index, watched_scratch& scratch) {
    checks_.begin_block(simulated_.warp_size);
    state_.helper = this;
    state_.scratch = scratch.renew();
    index_ = index;
    loops_done_ = 0;
    code_.run_index(closure_, state_, index);
    meet(nullptr);
  }

  void share(const inner_loop& loop, void* root) override {
    if (running_ || is_abandoned_) {
      throw body_fault(
          "par: an inner loop or t.once is inside another, where the team's members have gone their own ways; use a "
          "plain for loop there, or one par::ndrange for both");
    }
    if (is_second_running_) {
      seconds_loop_ = &loop;
      seconds_root_ = root;
      switch_members();
      if (is_abandoned_) throw body_fault("par: the team's other member has failed");
      return;
    }
    meet(&loop);
    checks_.pass_barrier();
    run_items(loop, root);
    if (loop.space.size() > 0) std::memcpy(seconds_root_, root, loop.value_size);
    checks_.settle();
    checks_.pass_barrier();
    checks_.resume(0);
    ++loops_done_;
  }

  std::string name_inner(int thread) const {
    if (!running_ || thread == 0) return {};
    if (turn_ >= inner_threads && thread != thread_of(turn_)) return "another inner index";
    std::vector<index_t> index(running_->space.rank);
    running_->space.index_at((*order_)[turn_ < inner_threads ? thread - 1 : turn_], index.data());
    return text("inner index ", index_text(index));
  }

 private:
  /// The checker tells 1024 threads apart, and the members are thread 0.
  static constexpr index_t inner_threads = 1023;
  static int thread_of(index_t turn) { return static_cast<int>(turn % inner_threads) + 1; }

  [[noreturn]] static void serve(void* erased) {
    auto& team = *static_cast<simulated_team*>(erased);
    for (;;) {
      try {
        os::call_with_escape([&] { team.code_.run_index(team.closure_, team.state_, team.index_); });
      } catch (...) {
        team.seconds_failure_ = std::current_exception();
      }
      team.seconds_loop_ = nullptr;
      team.switch_members();
    }
  }

  void switch_members() {
    const os::escape_keeper kept;
    is_second_running_ = !is_second_running_;
    is_second_running_ ? first_.switch_to(second_) : second_.switch_to(first_);
  }

  static std::string step_text(const inner_loop* loop) {
    return loop != nullptr ? text("one of ", loop->space.size(), " indices") : "the end of the body";
  }

  /// The first member has reached that loop, or its end. The second catches up.
  void meet(const inner_loop* loop) {
    checks_.settle();
    switch_members();
    if (seconds_failure_) std::rethrow_exception(seconds_failure_);
    if (const auto change = checks_.first_change()) {
      throw body_fault(
          change->second
              ? text("par: every member of a team repeats an atomic, a += or a push_back on ", change->first,
                     ". Put it in t.once, or in an inner loop")
              : text("par: the members of a team store different values in ", change->first,
                     ". Every member runs the code between inner loops, so a += there goes in t.once. Locals are each "
                     "member's own, so add values up with t.sum"));
    }
    checks_.settle();
    const inner_loop* const other = seconds_loop_;
    if (loop == nullptr && other == nullptr) return;
    if (loop != nullptr && other != nullptr && loop->run_one == other->run_one &&
        std::ranges::equal(loop->space.axes, other->space.axes)) {
      return;
    }
    throw body_fault(text("par: the members of a team take different inner loops: after ", loops_done_,
                          " together, one member reaches ", step_text(loop), " and another ", step_text(other),
                          ". Choose by values that the whole team has, such as the results of t.sum or t.once"));
  }

  void run_items(const inner_loop& loop, void* root) {
    const index_t size = loop.space.size();
    const aligned_room values(size, std::max<std::size_t>(loop.value_size, 1));
    order_.emplace(size, simulated_.seed);
    running_ = loop;
    // Each member lends its captures to half of the indices.
    const std::array members{&loop, seconds_loop_};
    for (turn_ = 0; turn_ < size; ++turn_) {
      const index_t position = (*order_)[turn_];
      checks_.resume(thread_of(turn_));
      checks_.result = {values.at(position), loop.value_size};
      loop.run_one(members.at(position % 2)->items, position, values.at(position));
      checks_.settle();
    }
    checks_.result = {};
    turn_ = size - 1;
    checks_.judge_unwritten(true);
    running_.reset();
    checks_.pass_barrier();
    checks_.resume(0);
    join_nodes(loop, values, size, root);
  }

  const team_code& code_;
  const void* closure_;
  sim::context& simulated_;
  sim::checker& checks_;
  team_state state_;
  const index_t* index_ = nullptr;
  index_t loops_done_ = 0;

  os::fiber first_, second_;
  bool is_second_running_ = false, is_abandoned_ = false;
  /// Where the second member waits. Null at the end of the body.
  const inner_loop* seconds_loop_ = nullptr;
  void* seconds_root_ = nullptr;
  std::exception_ptr seconds_failure_;

  /// A copy, since a failure is worded after the loop's own frame has gone.
  std::optional<inner_loop> running_;
  std::optional<sim::shuffle> order_;
  index_t turn_ = 0;
};

}  // namespace

void team_work::simulate(const void* closure, sim::context& checks) const {
  watched_scratch scratch(checks.checks, scratch_bytes_);
  if (!code_->takes_team) {
    return checks.for_each_index(space, [&](index_t /*position*/, const index_t* index) {
      team_state alone;
      alone.scratch = scratch.renew();
      code_->run_index(closure, alone, index);
    });
  }
  simulated_team team(*code_, closure, checks);
  checks.for_each_index(
      space, [&](index_t /*position*/, const index_t* index) { team.run(index, scratch); },
      [&](int thread) { return team.name_inner(thread); });
}

}  // namespace par::detail
