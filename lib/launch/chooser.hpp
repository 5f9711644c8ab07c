// A launch under par::automatic(): gathers what each place would cost, runs it at the better one, and learns.
#pragma once

#include "device/automatic.hpp"
#include "launch/launch.hpp"

namespace par::detail {

/// For a body that the host can run. The frame has found its arrays.
mark run_where_best(const work& job, choosing_queue& wanted, launch_frame& frame);

}  // namespace par::detail
