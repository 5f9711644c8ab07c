// The work of a loop over teams.
#pragma once

#include "gpu/planned_work.hpp"

#include <par/detail/teams/team_loop.hpp>

namespace par::detail {

struct team_tuning {
  int kernel = plain_lanes;
  unsigned team_size = 1, block_threads = largest_loop_block;
  /// With 0, the grid has a team for every index.
  unsigned blocks_per_multiprocessor = 0;
  /// The handle whose rows are prefetched, counted from 1, or 0.
  unsigned prefetched_handle = 0;
};

class team_work final : public gpu::planned_work<team_tuning> {
 public:
  team_work(const task& body, const team_code& code, const index_space& indices)
      : planned_work(body, indices, code.kernels), code_(&code) {
    traits = {.cuts = work_traits::cutting::by_rows, .has_inner_loops = true, .most_gpu_threads = largest_group};
  }

  std::unique_ptr<work> clone() const override { return std::make_unique<team_work>(*this); }
  void run_on_host(const void* closure) const override;
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  // In team_plans.cpp
  std::optional<team_tuning> only_plan(gpu::attempt& launch) const override;
  std::vector<team_tuning> candidates(gpu::attempt& launch) const override;
  unsigned variant(gpu::attempt& launch) const override;
  void follow(const team_tuning& chosen, gpu::attempt& launch) const override;
  std::string name_of(const team_tuning& chosen, gpu::device& on) const override;

  const team_code* code_;
};

}  // namespace par::detail
