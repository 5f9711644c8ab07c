#include "teams/team_work.hpp"

#include "base/assertion.hpp"
#include "base/text.hpp"
#include "launch/site.hpp"
#include "launch/submit.hpp"
#include "teams/shared_pool.hpp"
#include "teams/simulated_team.hpp"

namespace par::detail {

void team_work::run_on_host(const void* closure) const {
  run_teams_on_host(
      state_of(what).host_nanoseconds_each, size, [&](index_t first, index_t last, const team_state& team) {
        run_located(space, first, last, what.where,
                    [&](index_t& failed) { code_->run_positions(closure, team, space, first, last, failed); });
      });
}

void team_work::simulate(const void* closure, sim::context& checks) const {
  simulate_teams(checks, space,
                 [&](const team_state& team, const index_t* index) { code_->run_index(closure, team, index); });
}

void launch_teams(const task& what, const team_code& code, const index_space& space) {
  const team_work job(what, code, space);
  if (job.size > 0) submit(job);
}

void refuse_inner_index(index_t index, index_t lowest, index_t highest) {
  throw body_fault(text("par: an inner loop reaches index ", index, ", but its body's parameter holds only ", lowest,
                        " to ", highest, "; make it a par::index_t"));
}

}  // namespace par::detail
