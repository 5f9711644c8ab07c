// The one way that work goes: find its arrays, choose the queue, make them current there, run.
#pragma once

#include "device/queue.hpp"
#include "launch/binding.hpp"
#include "launch/work.hpp"

namespace par::detail {

/// Runs `job` where this thread's work goes, and says where that was. Inside par::record, it records it.
mark submit(const work& job);
/// The same, as if the thread had asked for that queue.
mark submit(const work& job, queue& wanted);

/// The steps of submit that move and run nothing. Null if the job has nothing to do.
queue* prepare(const work& job, queue& wanted, binding& closure);

}  // namespace par::detail
