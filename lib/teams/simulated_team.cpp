// Teams on the simulator. A team has two members, which take turns between inner loops and atomics: whatever the second
// changes, a GPU would do once for each member. Each inner index is a thread of its own.
#include "teams/simulated_team.hpp"

#include "base/assertion.hpp"
#include "base/body_allocations.hpp"
#include "base/text.hpp"
#include "os/fiber.hpp"
#include "sim/shuffle.hpp"
#include "teams/member_values.hpp"
#include "teams/shared_pool.hpp"

#include <cstring>
#include <optional>
#include <vector>

namespace par::detail {
namespace {

/// Reads the gaps between the variables too, which a sanitizer would object to.
__attribute__((no_sanitize("address"))) std::uint64_t digest_of_stack(const void* innermost, const void* outermost) {
  std::uint64_t digest = 1;
  for (const auto* word = static_cast<const volatile std::uintptr_t*>(innermost); word < outermost; ++word) {
    digest = sim::mixed(digest, *word);
  }
  return digest;
}

/// Where a member waits for the other: at an inner loop, at an atomic, or with neither at the end of the body.
struct meeting_point {
  const inner_loop* loop = nullptr;
  const std::byte* atomic = nullptr;

  bool is_end() const { return loop == nullptr && atomic == nullptr; }
  bool is_same_as(const meeting_point& other) const {
    if (loop == nullptr || other.loop == nullptr) return loop == other.loop && atomic == other.atomic;
    return loop->run_one == other.loop->run_one && std::ranges::equal(loop->space.axes, other.loop->space.axes);
  }
  std::string name() const {
    if (loop != nullptr) return text("an inner loop of ", loop->space.size(), " indices");
    return atomic != nullptr ? "an atomic" : "the end of the body";
  }
};

class simulated_team final : public team_helper, sim::team_members, immovable {
 public:
  simulated_team(const team_body& body, sim::context& simulated)
      : body_(body), simulated_(simulated), checks_(simulated.checks), second_(serve, this) {}

  ~simulated_team() {
    is_abandoned_ = true;
    if (!seconds_point_.is_end()) switch_members();
  }

  void run(const index_t* index) {
    checks_.begin_block(simulated_.warp_size);
    state_.helper = this;
    checks_.resume(0);
    index_ = index;
    loops_done_ = 0;
    first_has_written_ = false;
    checks_.members = this;
    unfinished_spaces_.clear();
    body_(state_, index);
    meet({});
  }

  void share(const inner_loop& loop, void* root) override {
    if (running_ || is_abandoned_) {
      throw body_fault(
          "par: an inner loop or t.once is inside another, where the team's members have gone their own ways; use a "
          "plain for loop there, or one par::ndrange for both");
    }
    if (is_second_running_) {
      seconds_innermost_frame_ = __builtin_frame_address(0);
      return wait_for_first({.loop = &loop}, root);
    }
    meet({.loop = &loop});
    if (unfinished_spaces_.empty()) checks_.pass_barrier();
    run_items(loop, root);
    if (loop.space.size() > 0) std::memcpy(seconds_result_, root, loop.value_size);
    checks_.settle();
    if (loop.ends_in_barrier) checks_.pass_barrier();
    checks_.resume(0);
    ++loops_done_;
  }

  bool share_atomic(const std::byte* address, std::size_t bytes, void* result) override {
    if (is_abandoned_) return false;
    if (is_second_running_) {
      checks_.note_atomic(address, bytes);
      wait_for_first({.atomic = address}, result);
      return true;
    }
    checks_.note_atomic_after([this, address] { meet({.atomic = address}); }, address, bytes);
    std::memcpy(seconds_result_, address, bytes);
    return false;
  }

  void note_reuse(std::span<std::byte> element, const std::byte* found, bool is_scalar) override {
    is_second_running_ ? values_.let_first_overtake(element, found, is_scalar) : values_.note(element, is_scalar);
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
    team.seconds_outermost_frame_ = __builtin_frame_address(0);
    for (;;) {
      try {
        os::call_with_escape([&] { team.body_(team.state_, team.index_); });
      } catch (...) {
        team.seconds_failure_ = std::current_exception();
      }
      team.seconds_point_ = {};
      team.switch_members();
    }
  }

  void switch_members() {
    const os::escape_keeper kept;
    is_second_running_ = !is_second_running_;
    is_second_running_ ? first_.switch_to(second_) : second_.switch_to(first_);
  }

  void wait_for_first(const meeting_point& point, void* result) {
    seconds_point_ = point;
    seconds_result_ = result;
    switch_members();
    if (is_abandoned_) throw body_fault("par: the team's other member has failed");
  }

  /// The first member has reached that point. The second catches up.
  void meet(const meeting_point& point) {
    if (!first_has_written_) {
      const own_allocations of_the_checks;
      first_has_written_ = checks_.first_change(true).has_value();
    }
    checks_.settle();
    switch_members();
    if (seconds_failure_) std::rethrow_exception(seconds_failure_);
    if (const auto change = checks_.first_change()) {
      throw body_fault(text("par: the members of a team store different values in ", *change,
                            ". Every member runs the code between inner loops, each at its own pace, so a += there "
                            "goes in t.once. Locals are each member's own, so add values up with t.sum"));
    }
    checks_.settle();
    values_.clear();
    if (point.is_same_as(seconds_point_)) return;
    throw body_fault(text("par: the members of a team go different ways: after ", loops_done_,
                          " inner loops together, one member reaches ", point.name(), " and another ",
                          seconds_point_.name() == point.name() ? "a different one" : seconds_point_.name(),
                          ". Choose by values that the whole team has, such as the results of t.sum or t.once"));
  }

  int number_of(const index_space& space) {
    const auto is_equal = [&](const index_space& each) {
      return each.rank == space.rank && std::ranges::equal(each.axes, space.axes);
    };
    const auto number = std::ranges::find_if(unfinished_spaces_, is_equal) - unfinished_spaces_.begin();
    if (number == std::ssize(unfinished_spaces_)) unfinished_spaces_.push_back(space);
    return static_cast<int>(number);
  }

  void run_items(const inner_loop& loop, void* root) {
    const index_t size = loop.space.size();
    const aligned_room values(size, std::max<std::size_t>(loop.value_size, 1));
    const inner_loop& seconds = *seconds_point_.loop;
    if (first_has_written_ && size > 0 && std::memcmp(loop.items, seconds.items, loop.items_size) != 0) {
      lender_ = checks_.trials.try_lenders().value_or(lender_);
    }
    const std::uint64_t locals = digest_of_stack(seconds_innermost_frame_, seconds_outermost_frame_);
    order_.emplace(size, simulated_.seed);
    running_ = loop;
    checks_.members = nullptr;
    checks_.order.begin_inner_loop(number_of(loop.space));
    for (turn_ = 0; turn_ < size; ++turn_) {
      const index_t position = (*order_)[turn_];
      checks_.order.begin_thread();
      checks_.resume(thread_of(turn_));
      checks_.result = {values.at(position), loop.value_size};
      loop.run_one((lender_ == 0 ? loop : seconds).items, position, values.at(position));
      checks_.settle();
    }
    checks_.result = {};
    turn_ = size - 1;
    checks_.judge_unwritten(true);
    running_.reset();
    loop.ends_in_barrier ? checks_.pass_barrier() : checks_.order.skip_barrier();
    if (loop.ends_in_barrier) unfinished_spaces_.clear();
    checks_.resume(0);
    if (digest_of_stack(seconds_innermost_frame_, seconds_outermost_frame_) != locals) {
      throw body_fault(
          "par: an inner loop or t.once changes a local variable through [&]. Each member of a team has its own, and "
          "runs only some of the indices. Add values up with t.sum, return the value from t.once, or use par::scratch");
    }
    join_nodes(loop, values, size, root);
    checks_.members = this;
  }

  const team_body& body_;
  sim::context& simulated_;
  sim::checker& checks_;
  team_state state_;
  const index_t* index_ = nullptr;
  index_t loops_done_ = 0;
  /// Those of the inner loops since the last barrier, each once.
  std::vector<index_space> unfinished_spaces_;

  os::fiber first_, second_;
  bool is_second_running_ = false, is_abandoned_ = false;
  bool first_has_written_ = false;
  member_values values_;
  /// The member whose captures the inner indices get. It is the second, whose stack then lies still, so that a change
  /// to its locals shows.
  int lender_ = 1;
  const void *seconds_innermost_frame_ = nullptr, *seconds_outermost_frame_ = nullptr;
  meeting_point seconds_point_;
  void* seconds_result_ = nullptr;
  std::exception_ptr seconds_failure_;

  /// A copy, since a failure is worded after the loop's own frame has gone.
  std::optional<inner_loop> running_;
  std::optional<sim::shuffle> order_;
  index_t turn_ = 0;
};

}  // namespace

void simulate_teams(sim::context& simulated, const index_space& space, const team_body& body, sim::loop_naming naming) {
  simulated_team team(body, simulated);
  naming.inner = [&](int thread) { return team.name_inner(thread); };
  simulated.for_each_index(space, [&](index_t /*position*/, const index_t* index) { team.run(index); }, naming);
}

}  // namespace par::detail
