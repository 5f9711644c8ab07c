// Work that a GPU runs as one launch whose blocks are all resident, and meet at barriers.
//
// The launch is a cooperative grid, a cluster or one block. A narrower one has cheaper barriers, but may be many times
// slower, so the tuner narrows step by step, and stops at the first step that loses. The rounds of a queue of jobs
// alternate between two lists, which the body fills through the stage of append_to.
#pragma once

#include "gpu/planned_work.hpp"

#include <par/detail/regions/region.hpp>

namespace par::detail {

class resident_work : public gpu::planned_work<grid_tuning> {
 public:
  resident_work(const task& body, std::span<const void* const> entries) : planned_work(body, {0, {}}, entries) {}

 protected:
  static constexpr unsigned all_that_fit = 1U << 20;

  /// Adds narrower plans after the last one, whose barriers are cheaper: a quarter of its blocks, a cluster, and one
  /// block of `most_threads`.
  static void add_narrower(std::vector<grid_tuning>& plans, unsigned most_threads, gpu::attempt& launch);
  /// It gives the stages their memory too. A block has `owners` of scratch.
  static gpu::launch_geometry geometry_for(const grid_tuning& chosen, gpu::attempt& launch, gpu_box& box,
                                           index_t owners);
  /// "132x256", or "cluster 8x256".
  static std::string grid_text(const grid_tuning& chosen);

  std::optional<grid_tuning> only_plan(gpu::attempt& launch) const override;

 private:
  unsigned variant(gpu::attempt& launch) const final;
  gpu::tuning_rules rules(gpu::attempt& launch) const final;
};

}  // namespace par::detail
