// How long one body takes at each place of par::automatic(), from the program's own launches.
#pragma once

#include "device/queue.hpp"
#include "memory/array_habit.hpp"

#include <array>
#include <memory>
#include <optional>
#include <string>

namespace par::detail {

/// The times at which a queue began and ended one launch, without the moving of whole arrays.
struct launch_times {
  std::unique_ptr<stamp> start, end;
};

/// For launches from one line, of one size to a power of two. Its site's mutex guards it.
class loop_speeds {
 public:
  /// Starts from what an earlier run wrote under that key.
  explicit loop_speeds(std::string key);

  /// Nothing until enough launches have been timed there, since the first may be cold. It never waits for one.
  std::optional<double> seconds_for(place where, index_t amount);
  /// Timing a GPU takes two more driver calls, so only some launches do.
  bool wants_timing(place where);
  /// One that `is_warm` is enough.
  void add(place where, index_t amount, launch_times times, bool is_warm = false);

 private:
  void take_timing(place where);

  struct record {
    /// 0 while it is not known.
    double seconds_each = 0, written = 0;
    /// From 1, it is believed.
    double evidence = 0;
    index_t launches = 0, timed_amount = 0;
    launch_times running;
  };

  std::string key_;
  std::array<record, 2> places_;
};

}  // namespace par::detail
