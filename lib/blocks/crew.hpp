// The fibers that run a block's threads.
#pragma once

#include "os/fiber.hpp"

#include <memory>
#include <vector>

namespace par::detail::blocks {

class block;
struct block_thread;

/// It runs threads of its block one after another, until one of them has to wait.
struct worker {
  worker();

  block* job = nullptr;
  /// Null while it is idle or sweeping.
  block_thread* running = nullptr;
  os::fiber fiber;
};

/// Borrows workers from the process for one host thread, since stacks are slow to make.
class crew : immovable {
 public:
  struct roster {
    std::vector<std::unique_ptr<worker>> all;
    std::vector<worker*> idle;
    os::fiber home;
  };

  crew();
  /// Every worker must be idle.
  ~crew();

  worker& take_idle();
  void give_back(worker& idle) { members_->idle.push_back(&idle); }
  /// The host thread's own stack.
  os::fiber& home() { return members_->home; }

 private:
  std::unique_ptr<roster> members_;
};

}  // namespace par::detail::blocks
