// Runs a body's positions on the CPU: inline if they are cheap, and on the pool if not.
#pragma once

#include <par/config.hpp>

#include <atomic>
#include <functional>

namespace par::detail::host {

/// Calls `chunk(begin, end)` to cover 0 to `count`, as a body: loops inside it run serially. The first exception
/// stops the rest and is rethrown. `pace` remembers the nanoseconds that a position takes. Positions that `are_indices`
/// of a loop come in runs that fill its vectors.
void run_chunks(std::atomic<float>& pace, index_t count, const std::function<void(index_t, index_t)>& chunk,
                bool are_indices = false);

/// Cuts `lines` of `size` steps into parts for the threads. A part's length is a power of two, so each is a node of a
/// reduction's tree, and the result does not depend on the length.
class timed_parts {
 public:
  /// `pace` is as in run_chunks, and a step has `width` positions.
  timed_parts(std::atomic<float>& pace, index_t size, index_t lines = 1, index_t width = 1, index_t shortest = 1);
  /// Calls `some(begin, end)` to cover the numbers of all the lines' parts.
  void run(const std::function<void(index_t, index_t)>& some) const;

  /// The steps in a part, and the parts in a line.
  index_t length, count;

 private:
  std::atomic<float>& pace_;
  index_t lines_;
  float positions_each_;
};

}  // namespace par::detail::host
