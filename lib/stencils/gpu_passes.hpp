// A stencil's trips on a GPU: which kernels can take one, and their grids.
#pragma once

#include "gpu/attempt.hpp"
#include "stencils/tiling.hpp"

#include <par/detail/stencils/stencil_loop.hpp>

namespace par::detail {

struct stencil_tuning {
  int kernel = plain_step;
  /// For a single step: a block's threads, those of them along a row, and the planes that each takes.
  unsigned block_threads = largest_loop_block, row_threads = largest_loop_block, planes_each = 1;
  /// For tiles in shared memory.
  unsigned fused_steps = 1;
};

class gpu_passes {
 public:
  gpu_passes(const stencil_code& code, gpu::attempt& launch);

  /// Whether that kernel can take these arrays, there and back. A tile has to fit with the halo of `steps`.
  bool can_use(int kernel, int steps = 1) const;
  bool is_aligned() const;

  void run_step(const stencil_tuning& chosen, const stencil_pass& pass) const;
  /// The columns from `first_column` on.
  void run_plain(const stencil_pass& pass, index_t first_column = 0) const;
  void run_tiles(const stencil_pass& pass) const;
  void run_streaming(int kernel, const stencil_pass& pass) const;

 private:
  struct region {
    triple first, size;
  };

  bool has_aligned_runs(const std::byte* start, const index_t* stride, std::size_t size, int columns) const;
  std::optional<triple> tile_of(const triple& box, int steps, index_t wanted_tiles) const;
  void run_regions(const stencil_pass& pass, std::span<const region> regions) const;
  /// What one warp, or one block of rank 3, loads. Its planes are the fewest that it can take.
  triple strip_span(int kernel) const;
  /// What it cannot store on each side, but at a kept border.
  triple strip_rim(int kernel) const;
  index_t best_planes(index_t strips_in_plane, index_t resident, index_t rim) const;
  void find_companions(std::span<stencil_companion> found) const;
  template <class Plan>
  void start(int kernel, const gpu::launch_geometry& geometry, const stencil_pass& pass, const Plan& plan) const;

  const stencil_code& code_;
  gpu::attempt& launch_;
  const stencil_pass first_;
  const triple extent_;
};

/// For tests: a bit for each stencil_kernel that this thread has started, which shows that a forced kernel really ran.
extern constinit thread_local unsigned started_stencil_kernels;

}  // namespace par::detail
