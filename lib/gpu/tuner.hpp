// Picks among plans by timing the program's own launches. It never waits, and never runs a body itself.
#pragma once

#include "base/notebook.hpp"
#include "device/queue.hpp"

#include <par/detail/device/box.hpp>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace par::detail::gpu {

/// One way to launch some work.
struct plan {
  /// A position among its kernels.
  int kernel = 0;
  /// In a block.
  unsigned threads = largest_loop_block;
  /// The most threads of a block along the last axis.
  unsigned width = largest_loop_block;
  /// The indices of each thread, where the kernel leaves that open.
  unsigned per_thread = 1;
  /// The handle that it reads ahead in, counted from 1.
  unsigned ahead = 0;

  friend bool operator==(const plan&, const plan&) = default;
};

/// Each round times every surviving plan once, and then drops those that are clearly behind.
class tuner {
 public:
  /// The first plan serves until the timings say otherwise. If an earlier run has chosen one of them for that
  /// `heading`, it serves instead, and for a good while untimed.
  tuner(const std::vector<plan>& plans, notebook& notes, std::string heading);
  static std::vector<double> page_of(const plan& form);

  /// Takes in the timings that have arrived. Returns the plan that the next launch should time, if any.
  std::optional<std::size_t> wanted_trial();
  void start_trial(std::size_t number, index_t indices, std::unique_ptr<stamp> start, std::unique_ptr<stamp> end);

  const plan& plan_at(std::size_t number) const { return entrants_[number].form; }
  const plan& best() const { return plan_at(best_); }

 private:
  struct entrant {
    plan form;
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

  std::vector<entrant> entrants_;
  std::deque<trial> running_;
  std::size_t best_ = 0, next_ = 0;
  double shortest_launch_;
  notebook* notes_;
  std::string heading_;
  int rounds_done_ = 0, trusted_launches_ = 0;
  bool settled_;
};

}  // namespace par::detail::gpu
