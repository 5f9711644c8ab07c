#include "stencils/gpu_passes.hpp"

#include "loops/shape.hpp"
#include "stencils/host_passes.hpp"
#include "stencils/stencil_work.hpp"

#include <algorithm>
#include <limits>

namespace par::detail {

constinit thread_local unsigned started_stencil_kernels = 0;
namespace {

/// The fast kernels count in ints, and every grid can have this many blocks along its later axes.
constexpr index_t longest_axis = index_t{1} << 29, most_outer_blocks = 65535;
constexpr index_t tile_bytes = 48 << 10;
/// A few registers that spill cost less than the trips that fusing saves.
constexpr int harmless_stencil_spill_bytes = 64;

unsigned as_count(index_t count) { return static_cast<unsigned>(count); }

}  // namespace

gpu_passes::gpu_passes(const stencil_code& code, gpu::attempt& launch)
    : code_(code), launch_(launch), first_(code.first_pass(launch.bound())), extent_(std::to_array(first_.extent)) {}

bool gpu_passes::has_aligned_runs(const std::byte* start, const index_t* stride, std::size_t size, int columns) const {
  const std::size_t offsets = reinterpret_cast<std::uintptr_t>(start) | static_cast<std::size_t>(stride[0]) * size |
                              static_cast<std::size_t>(stride[1]) * size;
  return stride[2] == 1 && offsets % run_alignment(size * columns) == 0;
}

bool gpu_passes::is_aligned() const {
  const int columns = code_.shapes[wide_step].columns;
  return columns > 0 && has_aligned_runs(first_.from, first_.from_stride, code_.from_size, columns) &&
         has_aligned_runs(first_.to, first_.to_stride, code_.to_size, columns);
}

bool gpu_passes::can_use(int kernel, int steps) const {
  if (kernel == plain_step) return true;
  // A test's body may spill where a user's would not, and the kernel still has to be tested.
  if (!launch_.is_usable(kernel, kernel == forced_stencil_kernel ? 1 << 20 : harmless_stencil_spill_bytes) ||
      launch_.kernels[plain_step].can_fail || std::ranges::max(extent_) > longest_axis ||
      extent_[1] > most_outer_blocks) {
    return false;
  }
  if (kernel == narrow_step) return first_.from_stride[2] == 1 && first_.to_stride[2] == 1;
  if (kernel == wide_step) return is_aligned() && extent_[2] >= code_.shapes[wide_step].columns;
  if (kernel == shared_tiles) {
    const auto tile = tile_of(extent_, steps, 1);
    return tile && volume_of(extent_) / volume_of(*tile) < longest_axis / 8;
  }
  return first_.from_stride[2] == 1 && can_use(shared_tiles, code_.shapes[kernel].depth) &&
         std::ranges::equal(extent_, strip_span(kernel), std::greater_equal{});
}

template <class Plan>
void gpu_passes::start(int kernel, const gpu::launch_geometry& geometry, const stencil_pass& pass,
                       const Plan& plan) const {
  gpu_box unused{};
  started_stencil_kernels |= 1U << kernel;
  launch_.start(kernel, geometry, unused, proof::none, {&pass, &plan});
}

void gpu_passes::run_plain(const stencil_pass& pass, index_t first_column) const {
  index_space cells{code_.rank, {}};
  for (int axis = 0; axis < code_.rank; ++axis) {
    cells.axes[axis] = range(axis + 1 == code_.rank ? first_column : 0, extent_[grid_axis(code_.rank, axis)]);
  }
  gpu::for_each_box({}, cells, [&](gpu_box&& box, gpu::launch_geometry&& geometry) {
    geometry.overlapping = true;
    started_stencil_kernels |= 1U << plain_step;
    launch_.start(plain_step, geometry, box, proof::none, {&pass});
  });
}

void gpu_passes::run_step(const stencil_tuning& chosen, const stencil_pass& pass) const {
  const stencil_shape shape = code_.shapes[chosen.kernel];
  const index_t across = extent_[2] / shape.columns, down = parts_in(extent_[1], shape.rows);
  const index_t wanted = std::max<index_t>(chosen.planes_each, parts_in(extent_[0], most_outer_blocks));
  const auto planes = static_cast<int>(code_.rank > 1 ? parts_in(wanted, shape.depth) * shape.depth : 1);
  // Whole warps, for the vote.
  const index_t width = std::min<index_t>(chosen.row_threads, std::max<index_t>(power_of_two_over(across), 4));
  const index_t height = std::min(chosen.block_threads / width, power_of_two_over(down));
  const index_t depth = chosen.block_threads / width / height;
  step_plan plan{planes, {}};
  find_companions(plan.companions);
  start(chosen.kernel,
        {{as_count(parts_in(across, width)), as_count(parts_in(down, height)),
          as_count(parts_in(extent_[0], depth * planes))},
         {as_count(width), as_count(height), as_count(depth)},
         0,
         true},
        pass, plan);
  if (across * shape.columns < extent_[2]) run_plain(pass, across * shape.columns);
}

std::optional<triple> gpu_passes::tile_of(const triple& box, int steps, index_t wanted_tiles) const {
  const index_t most = std::min<index_t>(index_t{cells_of_a_thread} * largest_tile_block,
                                         tile_bytes / 2 / static_cast<index_t>(code_.to_size));
  return tile_for(box, {halo_of(code_, steps), most, wanted_tiles, 1});
}

void gpu_passes::run_regions(const stencil_pass& pass, std::span<const region> regions) const {
  tile_plan plan{};
  index_t blocks = 0;
  tile_region* next = plan.regions;
  for (const auto& [first, size] : regions) {
    const triple tile = *tile_of(size, pass.steps, launch_.on.device.facts.multiprocessors / std::ssize(regions));
    const triple whole = with_halo(tile, halo_of(code_, pass.steps));
    index_t count = 1;
    for (int axis = 0; axis < 3; ++axis) {
      next->first[axis] = static_cast<int>(first[axis]);
      next->end[axis] = static_cast<int>(first[axis] + size[axis]);
      next->tile[axis] = static_cast<int>(tile[axis]);
      count *= next->tiles[axis] = static_cast<int>(parts_in(size[axis], tile[axis]));
    }
    next->by_row = divider::by(as_count(whole[2]));
    next->by_plane = divider::by(as_count(whole[1] * whole[2]));
    next++->end_block = as_count(blocks += count);
    plan.cells = std::max(plan.cells, static_cast<int>(volume_of(whole)));
  }
  const unsigned threads = as_count(parts_in(plan.cells, index_t{cells_of_a_thread} * strip_lanes) * strip_lanes);
  start(shared_tiles,
        {{as_count(blocks)}, {threads}, as_count(2 * plan.cells * static_cast<index_t>(code_.to_size)), true}, pass,
        plan);
}

void gpu_passes::run_tiles(const stencil_pass& pass) const { run_regions(pass, std::array{region{{}, extent_}}); }

triple gpu_passes::strip_span(int kernel) const {
  const stencil_shape shape = code_.shapes[kernel];
  const index_t ring = 2 * code_.radius + 1;
  return {parts_in(2 * strip_rim(kernel)[0] + 1, ring) * ring, code_.rank == 3 ? shape.warps * shape.rows : 1,
          strip_lanes * shape.columns};
}

triple gpu_passes::strip_rim(int kernel) const {
  triple rim = halo_of(code_, code_.shapes[kernel].depth);
  rim[2] = strip_margin(code_.shapes[kernel], code_.radius);
  return rim;
}

/// Long strips lose few planes at their ends, and short ones fill the device's last wave.
index_t gpu_passes::best_planes(index_t strips_in_plane, index_t resident, index_t rim) const {
  const index_t inside = extent_[0] - 2 * rim, ring = 2 * code_.radius + 1;
  index_t best = 0;
  double soonest = std::numeric_limits<double>::infinity();
  for (index_t waves = 1; waves <= 16; ++waves) {
    const index_t share =
        parts_in(inside, std::clamp<index_t>(waves * resident / strips_in_plane, 1, most_outer_blocks / 2));
    const index_t stored = std::min(parts_in(share + 2 * rim, ring), extent_[0] / ring) * ring - 2 * rim;
    const index_t taken = parts_in(strips_in_plane * parts_in(inside, stored), resident);
    // Blocks do not keep in step, so the last of them ends well after the others.
    const double time = (static_cast<double>(taken) + 0.25) * static_cast<double>(stored + 2 * rim + 3);
    if (time < soonest) soonest = time, best = stored + 2 * rim;
  }
  return best;
}

void gpu_passes::find_companions(std::span<stencil_companion> found) const {
  auto next = found.begin();
  for (const use& each : launch_.closure.uses()) {
    // A row or two more would not show in its size. A wrong guess only wastes a hint, and stays inside the array.
    const auto size = static_cast<index_t>(each.element_size), bytes = static_cast<index_t>(each.end - each.begin);
    const index_t plane_bytes = bytes / extent_[0] / size * size;
    const bool fits = each.lead == 0 && plane_bytes >= extent_[1] * extent_[2] * size &&
                      plane_bytes < 2 * extent_[1] * extent_[2] * size && plane_bytes <= INT32_MAX;
    if (!fits || each.handle_bytes == 0 || each.address == first_.from || each.address == first_.to ||
        next == found.end())
      continue;
    *next++ = {each.address, static_cast<int>(plane_bytes), static_cast<int>(extent_[2] * size),
               static_cast<int>(size)};
  }
}

void gpu_passes::run_streaming(int kernel, const stencil_pass& pass) const {
  const stencil_shape shape = code_.shapes[kernel];
  const triple rim = strip_rim(kernel);
  triple span = strip_span(kernel), covered = extent_;
  // The frame takes the odd columns, so that every strip starts on a whole run.
  const bool keeps = streams_to_border(code_.rank, pass.rule);
  if (!keeps) covered[2] -= covered[2] % shape.columns;
  const auto parts = [&](int axis) { return parts_in(covered[axis] - 2 * rim[axis], span[axis] - 2 * rim[axis]); };
  const unsigned warps = shape.warps;
  const unsigned shared_bytes = code_.rank == 3 ? as_count(2 * strip_exchange(shape, code_.radius)) * code_.to_size : 0;
  const index_t across = parts_in(parts(2), code_.rank == 3 ? 1 : warps);
  span[0] = best_planes(across * parts(1), launch_.resident_blocks(kernel, strip_lanes * warps, shared_bytes), rim[0]);

  const bool has_whole_runs = covered[2] % shape.columns == 0;
  strip_plan plan{{},
                  static_cast<int>(span[0]),
                  has_whole_runs && has_aligned_runs(pass.from, pass.from_stride, code_.to_size, shape.columns),
                  has_whole_runs && has_aligned_runs(pass.to, pass.to_stride, code_.to_size, shape.columns),
                  {}};
  for (int axis = 0; axis < 3; ++axis) plan.last_start[axis] = static_cast<int>(covered[axis] - span[axis]);
  find_companions(plan.companions);
  start(kernel, {{as_count(across), as_count(parts(1)), as_count(parts(0))}, {strip_lanes, warps}, shared_bytes, true},
        pass, plan);
  if (keeps) return;

  std::vector<region> frame;
  region rest{{}, extent_};
  for (int axis = 0; axis < 3; ++axis) {
    if (rim[axis] == 0) continue;
    region low = rest, high = rest;
    low.size[axis] = rest.first[axis] = rim[axis];
    high.first[axis] = covered[axis] - rim[axis];
    high.size[axis] = extent_[axis] - high.first[axis];
    rest.size[axis] = high.first[axis] - rim[axis];
    frame.insert(frame.end(), {low, high});
  }
  run_regions(pass, frame);
}

}  // namespace par::detail
