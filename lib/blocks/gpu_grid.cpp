#include "blocks/gpu_grid.hpp"

namespace par::detail::blocks {
namespace {

int dynamic_shared_room(const gpu::device& on, const gpu::kernel& code) {
  return on.hardware.shared_bytes_per_block - code.facts.static_shared_bytes;
}

dim as_dim(gpu::extent3 of) { return {of.x, of.y, of.z}; }

gpu::extent3 as_extent(dim of) {
  return {static_cast<unsigned>(of.x), static_cast<unsigned>(of.y), static_cast<unsigned>(of.z)};
}

}  // namespace

void allow_large_shared_memory(gpu::device& on, const gpu::kernel& code) {
  on.check(on.api.allow_dynamic_shared(code.function, dynamic_shared_room(on, code)), "loading a kernel");
}

grid_limits gpu_limits(gpu::device& on, const gpu::kernel& code, bool cooperative) {
  grid_limits limits{on.facts.name,
                     code.facts.most_threads,
                     as_dim(on.hardware.largest_block),
                     as_dim(on.hardware.largest_grid),
                     dynamic_shared_room(on, code),
                     on.hardware.threads_along_axis};
  if (!cooperative) return limits;
  limits.resident_blocks = [&on, &code](const grid& shape) -> index_t {
    if (!on.hardware.can_cooperate) return 0;
    const gpu::device::scope active(on);
    int each = 0;
    on.check(on.api.resident_blocks(&each, code.function, static_cast<int>(volume(shape.threads())),
                                    static_cast<std::size_t>(shape.shared_bytes())),
             "sizing a grid");
    return index_t{each} * on.facts.multiprocessors;
  };
  return limits;
}

gpu::launch_geometry geometry_for(const grid& shape, bool cooperative) {
  return {.grid = as_extent(shape.blocks()),
          .block = as_extent(shape.threads()),
          .shared_bytes = static_cast<unsigned>(shape.shared_bytes()),
          .cooperative = cooperative};
}

}  // namespace par::detail::blocks
