// One block on the host. Its threads take turns, each running until it has to wait for others.
#pragma once

#include "blocks/crew.hpp"
#include "blocks/host_launch.hpp"
#include "blocks/shared_memory.hpp"

#include <cstdint>
#include <exception>
#include <source_location>
#include <span>
#include <string>
#include <vector>

namespace par::detail::blocks {

enum class stop : std::uint8_t { none, warp, block, grid, returned };

struct block_thread : host_thread {
  int number = 0;
  /// Null before it starts and after it returns.
  worker* runner = nullptr;

  // What it is waiting for, and what it brought
  stop at = stop::none;
  warp_operation operation = warp_operation::sync;
  std::source_location where;
  lane_mask lanes = 0;
  std::uint32_t word = 0;
  int source = 0;

  std::uint64_t answer = 0;
};

class block : immovable {
 public:
  block(const host_launch& launch, crew& workers);
  /// Unwinds the threads that a failure left waiting.
  ~block();

  /// On the CPU: runs `count` blocks along x from `first`, and returns how many are done. It stops after a block that
  /// has waited, and the rest should then use start() and run().
  int sweep(xyz<int> first, int count);
  bool has_waited() const { return !threads_.empty(); }

  /// Begins as the block at `index`. One that has finished can start again as another.
  void start(xyz<int> index);
  /// Until every thread has returned, or waits for the grid. Throws the first failure.
  void run();
  bool is_finished() const { return threads_.front().at == stop::returned; }
  /// Throws unless both have finished, or wait at the same grid barrier.
  void require_same_stop(const block& other) const;

  // Called on a worker's stack

  /// Runs threads that have yet to start, for as long as they are next. The worker is then idle, and has to switch to
  /// the result.
  os::fiber& start_threads(worker& self);
  /// The sweep's thread at `place` is about to wait. The block goes on as if run() had brought it so far.
  block_thread& end_sweep(const thread_place& place);
  /// Returns the thread's answer, once the others have come.
  std::uint64_t wait(block_thread& self, stop at, const std::source_location& where);
  void pass_fence(bool of_grid);

  shared_memory& shared() { return shared_; }
  const host_launch& launch() const { return launch_; }

  /// The set of grid_questions that its threads have asked.
  unsigned questions = 0;

 private:
  void make_threads();
  void run_released();
  void run_ready();
  worker& take_worker();
  os::fiber& next_fiber();
  void release_all();
  /// Returns whether any lane can go on.
  bool release_warps();
  /// Releases `first` and the lanes that it waits for, or returns one of them that has not come.
  const block_thread* release_lanes(std::span<block_thread> warp, const block_thread& first);
  /// Releases `first`, which asks for the active lanes, and those that it is told.
  void release_active(std::span<block_thread> warp, const block_thread& first);
  void require_same(const block_thread& one, const block_thread& other) const;
  [[noreturn]] void report_disagreement(const block_thread& one, const block_thread& other) const;
  /// Names its block alone.
  std::string position(const thread_place& at) const;

  const host_launch& launch_;
  crew& workers_;
  sim::checker* checks_;
  shared_memory shared_;
  /// Null unless it is running a sweep.
  worker* sweeper_ = nullptr;
  host_sweep sweep_{};
  /// Empty until a block is started.
  std::vector<block_thread> threads_;
  /// Every thread, in the order that they take turns.
  std::vector<block_thread*> order_;
  /// Those from `next_` on can run.
  std::vector<block_thread*> ready_;
  std::size_t next_ = 0;
  int waiting_lanes_ = 0;
  std::exception_ptr failure_;
  bool unwinding_ = false;
};

}  // namespace par::detail::blocks
