#include "loops/shape.hpp"

#include "base/rounding.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace par::detail::gpu {
namespace {

// Threads count in 32 bits, with room for a last block that overhangs. HIP's limit on blocks times threads is the same.
constexpr index_t most_positions = (index_t{1} << 31) - (index_t{1} << 20);
constexpr index_t most_blocks_in_y_or_z = 65535, deepest_block = 64, warp = 32;

/// At most `widest` threads, and as few as cover `tiles` in the same number of blocks.
index_t block_width(index_t tiles, index_t widest) {
  if (tiles <= widest) return tiles > warp && widest >= warp ? parts_in(tiles, warp) * warp : tiles;
  if (widest < warp) return widest;
  return parts_in(parts_in(tiles, parts_in(tiles, widest)), warp) * warp;
}

index_t planes_of(const index_space& space) {
  index_t planes = 1;
  for (int axis = 0; axis + 2 < space.rank; ++axis) planes *= space.axes[axis].size();
  return planes;
}

}  // namespace

std::string shape_name(const shape& form) {
  const loop_kernel code = loop_kernels[form.kernel];
  if (code.tiled && code.lowest_rank > 1) {
    return text(code.name, '/', form.width, 'x', form.threads / form.width / form.depth,
                form.depth > 1 ? text('x', form.depth) : "");
  }
  return text(code.name, form.per_thread > 1 ? text(form.per_thread) : "", '/', form.threads);
}

grid_size grid_for(const shape& form, const index_space& space) {
  const loop_kernel code = loop_kernels[form.kernel];
  const index_t threads = form.threads;
  if (!code.tiled) return {parts_in(space.size(), threads * code.columns * form.per_thread), 1, 1, {form.threads}};

  const range& columns = space.axes[space.rank - 1];
  const index_t skipped = columns.first() & (code.columns - 1);
  const index_t across =
      columns.size() / code.columns + parts_in(columns.size() % code.columns + skipped, code.columns);
  const index_t down = space.rank > 1 ? parts_in(space.axes[space.rank - 2].size(), code.rows) : 1;
  const index_t planes = planes_of(space);

  const index_t width = block_width(across, std::min(form.width, form.threads));
  const index_t height = std::min(threads / width / form.depth, down);
  const index_t depth = std::min({threads / (width * height), planes, deepest_block});
  return {parts_in(across, width),
          parts_in(down, height),
          parts_in(planes, depth),
          {static_cast<unsigned>(width), static_cast<unsigned>(height), static_cast<unsigned>(depth)}};
}

double occupancy_of(const shape& form, const index_space& space) {
  const loop_kernel code = loop_kernels[form.kernel];
  const grid_size grid = grid_for(form, space);
  const index_t lanes = parts_in(index_t{grid.block.x} * grid.block.y * grid.block.z, warp) * warp;
  const index_t slots_in_block = lanes * code.rows * code.columns * form.per_thread;
  return static_cast<double>(space.size()) / static_cast<double>(grid.x) / static_cast<double>(grid.y) /
         static_cast<double>(grid.z) / static_cast<double>(slots_in_block);
}

int axis_to_split(const grid_size& grid, const index_space& space) {
  int outermost = 0;
  while (outermost + 1 < space.rank && space.axes[outermost].size() == 1) ++outermost;
  if (grid.y > most_blocks_in_y_or_z) return space.rank - 2;
  return grid.z > most_blocks_in_y_or_z || space.size() > most_positions ? outermost : -1;
}

gpu_box box_for(const shape& form, const index_space& space) {
  // A failure finds its index from a 32-bit position, so in a reduction of a larger space it names none.
  const bool is_countable = space.size() <= INT32_MAX;
  gpu_box box{{}, is_countable ? space.rank : 0, static_cast<std::uint32_t>(space.size()), form.per_thread, {}};
  for (int axis = 0; axis < space.rank; ++axis) {
    const range& along = space.axes[axis];
    const auto count = static_cast<std::uint32_t>(is_countable ? along.size() : 1);
    box.axes[axis] = {along.first(), along.step(), count, axis > 0 && count > 0 ? divider::by(count) : divider{}};
  }
  return box;
}

}  // namespace par::detail::gpu
