// A call of a loop whose arguments grow.
#pragma once

#include "launch/binding.hpp"
#include "launch/segment_store.hpp"
#include "launch/work.hpp"

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace par::detail {

class growing_launch : immovable {
 public:
  growing_launch(const work& job, queue& on, binding& closure);
  ~growing_launch() { closure_.growing = nullptr; }

  /// Calls `launch` for each piece, and returns once the last has ended.
  mark run(const std::function<mark(const work&)>& launch);

  /// The running piece has one for each list.
  std::deque<segment_store> stores;
  /// For a back end, once the stores have their tables.
  void attach(const void* bound);

 private:
  /// Moves a list's segments into its array.
  void join(growing_list& list, const segment_store& store);
  /// Returns the first error.
  std::exception_ptr settle(const loop_progress& loop);

  const work& job_;
  queue& on_;
  binding& closure_;
  std::vector<std::unique_ptr<growth>> arguments_;
  std::vector<std::unique_lock<std::mutex>> locks_;
};

}  // namespace par::detail
