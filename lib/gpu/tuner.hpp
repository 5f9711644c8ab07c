// Picks among plans by timing the program's own launches. It never waits, and never runs a body itself.
#pragma once

#include "base/tuning_cache.hpp"
#include "device/queue.hpp"

#include <array>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace par::detail::gpu {

/// One way to launch some work, as the tuner keeps it: the fields of that kind of work's own plan.
using stored_plan = std::array<unsigned, 5>;

struct tuning_rules {
  /// Each of this many last plans may be several times slower than the one before it, and so is tried only if that one
  /// was nearly the best.
  std::size_t risky = 0;
  /// If the work turns out to take little longer than its launch, the first plan stays.
  bool stops_if_short = false;
};

/// Each round times every surviving plan once, and then drops those that are clearly behind.
class tuner {
 public:
  /// The first plan serves until the timings say otherwise. If an earlier run has chosen one of them for that
  /// `key`, it serves instead, and for a good while untimed.
  tuner(const std::vector<stored_plan>& plans, tuning_cache& cache, std::string key, tuning_rules rules = {});
  static std::vector<double> entry_of(const stored_plan& form);

  /// Takes in the timings that have arrived. Returns the plan that the next launch should time, if any.
  std::optional<std::size_t> wanted_trial();
  void start_trial(std::size_t number, index_t indices, std::unique_ptr<stamp> start, std::unique_ptr<stamp> end);

  /// Under `stops_if_short`: whether that has happened, and whether it still may.
  bool has_stopped() const { return rules_.stops_if_short && settled_ && best_ == 0; }
  bool may_stop() const { return rules_.stops_if_short && !settled_ && trusted_launches_ == 0; }

  const stored_plan& plan_at(std::size_t number) const { return candidates_[number].form; }
  const stored_plan& best() const { return plan_at(best_); }

 private:
  struct candidate {
    stored_plan form;
    /// The lowest so far: other work on the device only ever adds time.
    double seconds_each;
    bool dropped = false;
  };

  struct trial {
    std::size_t number;
    index_t indices;
    std::unique_ptr<stamp> start, end;
  };

  void take_timings();
  void end_round();

  std::vector<candidate> candidates_;
  std::deque<trial> running_;
  std::size_t best_ = 0, next_ = 0;
  tuning_rules rules_;
  double shortest_launch_;
  tuning_cache* cache_;
  std::string key_;
  int rounds_done_ = 0, trusted_launches_ = 0;
  bool settled_;
};

}  // namespace par::detail::gpu
