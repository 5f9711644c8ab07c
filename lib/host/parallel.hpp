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

/// Inside a chunk: a number below thread_count() that no other running chunk of that call has.
int running_lane();

}  // namespace par::detail::host
