// Recorded loops, and their replay.
#pragma once

#include "device/backend.hpp"
#include "launch/array_set.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"

#include <par/graph.hpp>

#include <memory>
#include <mutex>
#include <source_location>
#include <unordered_set>
#include <vector>

namespace par::detail {

class recording {
 public:
  explicit recording(std::source_location made_at) : where(made_at) {}

  /// With `pinned`, the job stays on `wanted` and does not follow the thread that replays it.
  void add(const work& job, queue& wanted, bool pinned);
  std::unordered_set<const control*> arrays() const;
  /// With a flag it may stop sooner, at any time after the first. Returns how many times.
  index_t replay(index_t times, const stop_flag* flag = nullptr);

  const std::source_location where;

 private:
  struct step {
    std::unique_ptr<work> job;
    /// Unbound, so it keeps its arrays alive.
    closure_buffer frozen;
    std::vector<frozen_object> objects;
    binding closure;
    queue_lease pinned;
  };

  /// 0 unless every loop goes to that queue.
  index_t replay_together(device_queue& on, index_t times, const stop_flag* flag);
  /// On the device. Null unless a loop writes it.
  const std::byte* address_of(const stop_flag& flag) const;

  std::vector<std::unique_ptr<step>> steps_;

  std::mutex replaying_;
  const backend* prepared_for_ = nullptr;
  std::vector<replay_step> prepared_;
  array_set arrays_;
  std::unique_ptr<replay_cache> cache_;
};

}  // namespace par::detail
