// Teams on the CPU. A team is one thread, unless there are too few teams for the pool, which then shares their inner
// loops.
#pragma once

#include "base/aligned_room.hpp"

#include <par/detail/teams/team_loop.hpp>

#include <atomic>
#include <functional>

namespace par::detail {

/// Calls `run(first, last, team)` to cover `count` teams. `pace` is as in run_chunks. Returns whether the pool has
/// shared their inner loops.
bool run_teams_on_host(std::atomic<float>& pace, index_t count,
                       const std::function<void(index_t, index_t, const team_state&)>& run);

/// Writes the root of an inner loop's `count` nodes, which it uses up.
void join_nodes(const inner_loop& loop, const aligned_room& nodes, index_t count, void* root);

}  // namespace par::detail
