// The CPU's worker threads. bench/ times them beside OpenMP and oneTBB.
#pragma once

#include <par/config.hpp>

#include <atomic>
#include <cfenv>
#include <cstdint>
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

  /// Covers `begin` to `end` on at most `lanes` threads, and returns when all are done.
  void run(index_t begin, index_t end, const cuts& chunks, chunk_function chunk, int lanes = INT32_MAX);

 private:
  struct alignas(128) share {
    std::atomic<index_t> next{0};
    index_t end = 0;
  };

  explicit pool(int threads);
  void run_together(index_t begin, index_t end, int lanes);
  void take_chunks(int lane);
  [[noreturn]] void serve(int lane);
  void await_round(std::uint32_t last_round);
  void await_helpers();

  std::vector<share> shares_;
  int threads_ = 1;

  // The job. It does not change while the gate is open or a helper is inside.
  const chunk_function* chunk_ = nullptr;
  cuts cuts_;
  /// The caller's rounding and flushing to zero, so that no result depends on the thread that made it.
  std::fenv_t float_mode_{};
  int lanes_ = 1;
  std::atomic<bool> stopped_{false};

  static constexpr std::uint32_t open = 1U << 31;
  /// `open`, plus the helpers inside. A helper that wakes late finds it shut, so the caller never waits for one.
  alignas(128) std::atomic<std::uint32_t> gate_{0};
  alignas(128) std::atomic<std::uint32_t> round_{0};
  std::atomic<int> sleepers_{0};
  alignas(128) std::atomic<bool> taken_{false};
};

}  // namespace par::detail::host
