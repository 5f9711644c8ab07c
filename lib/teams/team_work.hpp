// The work of a loop over teams, or with scratch.
#pragma once

#include "base/aligned_room.hpp"
#include "gpu/planned_work.hpp"

#include <par/detail/teams/team_loop.hpp>

namespace par::detail {

class team_work final : public gpu::planned_work {
 public:
  team_work(const task& body, const team_code& code, const index_space& indices, std::size_t scratch_bytes)
      : planned_work(body, indices), code_(&code), scratch_bytes_(scratch_bytes) {}

  std::unique_ptr<work> clone() const override { return std::make_unique<team_work>(*this); }
  bool check(const signature& body, backend& on) const override;
  division divide(const backend& /*on*/) const override { return division::by_rows(space); }
  std::unique_ptr<work> piece(index_t begin, index_t end) const override {
    return std::make_unique<team_work>(what, *code_, rows_between(begin, end), scratch_bytes_);
  }
  void run_on_host(const void* closure) const override;

  // In simulated_team.cpp
  void simulate(const void* closure, sim::context& checks) const override;

 private:
  // In team_plans.cpp. A plan's `width` is the team's size, and `per_thread` the blocks on each multiprocessor, or 0.
  std::vector<gpu::kernel> load_kernels(gpu::device& on) const override;
  std::optional<gpu::plan> only_plan(gpu::attempt& launch) const override;
  std::vector<gpu::plan> candidates(gpu::attempt& launch) const override;
  unsigned variant(gpu::attempt& launch) const override;
  void follow(const gpu::plan& chosen, gpu::attempt& launch) const override;
  std::string name_of(const gpu::plan& chosen, gpu::device& on) const override;

  const team_code* code_;
  std::size_t scratch_bytes_;
};

/// Writes the root of an inner loop's `count` nodes, which it uses up.
void join_nodes(const inner_loop& loop, const aligned_room& nodes, index_t count, void* root);

}  // namespace par::detail
