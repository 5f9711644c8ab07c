// Where all work enters the library. It is recorded, left to par::automatic(), or launched.
#pragma once

#include "device/queue.hpp"
#include "launch/work.hpp"

namespace par::detail {

/// Runs `job` where this thread's work goes, and says where that was. Inside par::record, it records it.
mark submit(const work& job);
/// The same, as if the thread had asked for that queue.
mark submit(const work& job, queue& wanted);

}  // namespace par::detail
