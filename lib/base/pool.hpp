// The CPU's worker threads. bench/ times them beside OpenMP and oneTBB.
#pragma once

#include "os/float_mode.hpp"

#include <par/config.hpp>

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace par::detail::host {

/// A reference to `bool(index_t begin, index_t end, int lane)`, which never throws and returns false to stop the
/// rest. No two threads have the same lane at once, and the caller's is 0.
class chunk_function {
 public:
  template <class Function>
  explicit chunk_function(const Function& function)
      : function_(&function), call_([](const void* erased, index_t begin, index_t end, int lane) {
          return (*static_cast<const Function*>(erased))(begin, end, lane);
        }) {}

  bool operator()(index_t begin, index_t end, int lane) const { return call_(function_, begin, end, lane); }

 private:
  const void* function_;
  bool (*call_)(const void*, index_t, index_t, int);
};

/// PAR_THREADS, or the cores that the process may use.
int thread_count();

/// Each thread starts on its own share, which stays in its cache from loop to loop, and then helps the others.
class pool {
 public:
  /// Starts the threads on first use, and again in a forked child.
  static pool& instance();
  static bool has_started();

  struct cuts {
    /// The most positions in a chunk.
    index_t grain = 1;
    /// Shares start on multiples of it.
    index_t unit = 1;
    /// Looking at every other share would take a helper longer than it could save.
    bool is_short = false;
  };

  /// Covers `begin` to `end`, and returns when all is done.
  void run(index_t begin, index_t end, const cuts& chunks, chunk_function chunk);
  /// Whether a loop would find the threads spinning, and so need not wake them.
  bool is_awake() const { return sleepers_.load(std::memory_order_relaxed) == 0; }

 private:
  /// A count of chunks, with the round that it belongs to. That of an earlier round stands for 0, so nothing has to be
  /// cleared between rounds, and no word is written by every thread.
  struct alignas(8) tally {
    std::uint32_t round = 0;
    std::uint32_t chunks : 31 = 0;
    std::uint32_t is_short : 1 = 0;
  };

  struct alignas(128) share {
    /// Those of this share that any thread has taken, and those of any share that this lane has run.
    std::atomic<tally> taken, finished;
  };

  explicit pool(int threads);
  void take_chunks(int lane, tally offer);
  bool run_chunk(int owner, std::uint32_t number, int lane) const;
  [[noreturn]] void serve(int lane);
  tally await_offer(std::uint32_t last_round);
  void await_helpers(tally offer);

  std::vector<share> shares_;
  int threads_ = 1;

  /// The chunks of each share. A helper reads the job below only while it holds a chunk, which keeps the round from
  /// ending. So the caller never waits for one that wakes late.
  alignas(128) std::atomic<tally> offer_;
  std::optional<chunk_function> chunk_;
  index_t begin_ = 0, end_ = 0, grain_ = 1, unit_ = 1;
  /// The caller's rounding and flushing to zero, so that no result depends on the thread that made it.
  os::float_mode float_mode_;
  std::atomic<bool> stopped_{false};

  alignas(128) std::atomic<std::uint32_t> alarms_{0};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> is_taken_{false};
};

/// Calls `visit(k)`, which must not throw, for the library's own work. Fewer than `least_shared` stay on this thread.
template <class Visit>
void share_out(std::size_t first, std::size_t last, std::size_t least_shared, const Visit& visit) {
  const auto run = [&](index_t begin, index_t end, int /*lane*/) {
    for (index_t k = begin; k < end; ++k) visit(static_cast<std::size_t>(k));
    return true;
  };
  const auto begin = static_cast<index_t>(first), end = static_cast<index_t>(last);
  if (last - first < least_shared) return static_cast<void>(run(begin, end, 0));
  pool::instance().run(begin, end, {.grain = static_cast<index_t>(least_shared / 8)}, chunk_function(run));
}

}  // namespace par::detail::host
