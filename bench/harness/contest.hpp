// Times several ways of doing one piece of work, side by side.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

using action = std::function<void()>;

/// Spoils the output, calls `run` once, and says whether the output is then right.
using checker = std::function<bool(const action& run)>;

class contest {
 public:
  /// `bytes` is the least that one run has to read and write, or 0 where that says nothing.
  /// `wait` returns when all that a run has queued is done.
  contest(std::string work, std::int64_t size, double bytes, action wait = [] {});

  void enter(std::string peer, action run, checker check);
  /// For work that only a new process can show. `run` returns its own seconds, or a negative number if it went wrong.
  void enter_self_timed(std::string peer, std::function<double()> run);

  /// Pauses before each turn. An idle thread pool spins for a while, on the cores that the next entry needs.
  void let_pools_rest(std::chrono::milliseconds pause = std::chrono::milliseconds(20)) { rest_ = pause; }

  /// Warms each entry up, times them in turns, checks each, and prints a line of JSON for each.
  void run();

 private:
  struct entry {
    std::string peer;
    action run;
    checker check;
    int batch = 1;
    std::vector<double> seconds;
    std::function<double()> self_timed{};
  };

  double seconds_each(const entry& timed, int runs) const;
  void warm_up(entry& cold) const;
  void report(entry& timed, bool correct) const;

  std::string work_;
  std::int64_t size_;
  double bytes_;
  action wait_;
  std::vector<entry> entries_;
  std::chrono::milliseconds rest_{0};
};

/// False if the command line names other work. Ask before setting a contest up.
bool is_wanted(const std::string& work);

/// Whether any entry so far gave a wrong result.
bool any_wrong();

/// Each program defines it, and runs its contests there.
void suite();

}  // namespace bench
