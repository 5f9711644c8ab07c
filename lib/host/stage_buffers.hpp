// The buffers of a closure's stages, for each CPU thread that takes part in a loop.
#pragma once

#include "base/aligned_room.hpp"
#include "launch/stages.hpp"

#include <vector>

namespace par::detail::host {

class stage_buffers {
 public:
  /// Points the stages of the `bound` closure at buffers, which are made when their thread starts its first chunk.
  stage_buffers(const work& job, binding& closure, const void* bound);

  /// Calls run_on_host, and then hands on what the buffers hold.
  void run();
  /// For run_chunks: makes the running thread's buffers, if it has none yet.
  void open_own();

  /// Those of the loop that this thread has started, or null.
  static inline constinit thread_local stage_buffers* of_caller = nullptr;

 private:
  struct stage {
    stage_request wanted;
    /// For each lane of the pool.
    std::vector<aligned_room> rooms;
    std::vector<std::byte*> starts;
  };

  const work& job_;
  const void* bound_;
  std::vector<stage> stages_;
};

}  // namespace par::detail::host
