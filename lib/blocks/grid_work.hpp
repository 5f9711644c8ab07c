// Work that is a grid of blocks: par::kernel, or a kernel that was compiled from text.
#pragma once

#include "blocks/limits.hpp"
#include "gpu/planned_work.hpp"

#include <par/grid.hpp>

namespace par::detail::blocks {

class grid_work : public gpu::planned_work<> {
 public:
  /// With `by_count`, the grid's blocks count the threads wanted. `launch_bound` is as in grid_limits.
  grid_work(const task& body, const grid& shape, bool by_count, bool cooperative = false, int launch_bound = 0);

  bool check(const signature& body, backend& on) const final;
  std::optional<std::uint64_t> gpu_plan(gpu::launcher& on, binding& closure) const final;

 protected:
  grid grid_on(backend& device) const;
  /// Whether for_all has been given fewer threads than it was asked for.
  bool is_cut_short(index_t threads) const { return by_count_ && threads < shape_.blocks().x; }
  gpu::launch_geometry geometry_on(gpu::device& on) const;
  std::string name_of(const gpu::kernel_choice& chosen, gpu::device& on) const override;

 private:
  grid_limits limits_on(backend& device) const;

  grid shape_;
  bool by_count_, cooperative_;
  int launch_bound_;
};

}  // namespace par::detail::blocks
