// The one way that work goes: choose the queue, find the arrays, make them current, run.
#pragma once

#include "core/array_set.hpp"
#include "core/binding.hpp"
#include "core/queue.hpp"
#include "core/work.hpp"

namespace par::detail {

struct launch_frame {
  binding closure;
  array_set arrays;
};

/// Runs `job` where this thread's work goes, or records it inside par::record.
void submit(const work& job);

/// The queue that runs `what` when the thread asks for `wanted`. Throws no_device if none can.
queue& queue_for(const task& what, queue& wanted);

/// Loads and checks the job for that queue, and finds its arrays.
void prepare(const work& job, queue& on, binding& closure);

/// Runs `job` on a queue that queue_for gave.
void submit_to(queue& on, const work& job);

}  // namespace par::detail
