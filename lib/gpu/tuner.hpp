// Picks among launch shapes by timing the program's own launches. It never waits, and never runs a body itself.
#pragma once

#include "core/queue.hpp"
#include "gpu/shape.hpp"

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace par::detail::gpu {

/// Each round times every surviving shape once, and then drops those that are clearly behind.
class tuner {
 public:
  /// The first shape serves until the timings say otherwise.
  explicit tuner(const std::vector<shape>& shapes);

  /// Takes in the timings that have arrived. Returns the shape that the next launch should time, if any.
  std::optional<std::size_t> wanted_trial();
  void start_trial(std::size_t number, index_t indices, std::unique_ptr<stamp> start, std::unique_ptr<stamp> end);

  const shape& shape_at(std::size_t number) const { return entrants_[number].form; }
  const shape& best() const { return shape_at(best_); }

 private:
  struct entrant {
    shape form;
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
  int rounds_done_ = 0;
  bool settled_;
};

}  // namespace par::detail::gpu
