// Teams on the simulator.
//
// The simulator runs two members of a team, in turns between inner loops. Whatever the second member changes, a GPU
// would repeat.
#pragma once

#include "sim/context.hpp"

#include <par/detail/teams/team_loop.hpp>

#include <functional>

namespace par::detail {

using team_body = std::function<void(const team_state& team, const index_t* index)>;

/// Calls `body` once for each member of each index's team, and checks a team's rules.
void simulate_teams(sim::context& simulated, const index_space& space, const team_body& body,
                    sim::loop_naming naming = {});

}  // namespace par::detail
