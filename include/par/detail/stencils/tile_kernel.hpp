// Several steps of a stencil on a tile in shared memory, whose valid part shrinks at each.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/stencils/cell_runs.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// One place in a tile. Beyond a clamped or mirrored border it works out the element that it stands for, from that
/// element's own neighbours, so no step has to wait for copies.
template <class Closure>
struct tile_cell {
  /// In the tile: where it lies, and the centre of its window.
  int place, centre;
  /// It is needed up to this step.
  int last_step;
  int index[3];
  bool is_loaded, is_filled, is_stored;

  __device__ PAR_DETAIL_INLINE tile_cell() {}
  __device__ PAR_DETAIL_INLINE tile_cell(const stencil_pass& pass, const tile_region& region, const int* start,
                                         const int* stride, int number, int cells)
      : place(number), centre(number), is_loaded(number < cells), is_filled(false) {
    const int plane = Closure::rank > 1 ? static_cast<int>(region.by_plane.divide(number)) : 0;
    const int rest = number - plane * stride[0];
    const int row = Closure::rank > 2 ? static_cast<int>(region.by_row.divide(rest)) : 0;
    const int inside[3] = {plane, row, rest - row * stride[1]};
    int farthest = 0;
    bool is_fixed = false;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = 0;
      if (Closure::reach(axis) == 0) continue;
      const int extent = static_cast<int>(pass.extent[axis]), at = start[axis] + inside[axis] - pass.steps * radius;
      farthest = max(farthest, max(start[axis] - at, at + 1 - min(start[axis] + region.tile[axis], region.end[axis])));
      index[axis] = source_of(at, extent, pass.rule);
      if (pass.rule == edge_rule::wrap) continue;
      is_loaded &= at >= -radius && at < extent + radius;
      is_filled |= pass.rule == edge_rule::constant && index[axis] != at;
      is_fixed |= pass.rule == edge_rule::keep && is_near_border(at, extent, radius);
      centre += (index[axis] - at) * stride[axis];
    }
    is_stored = is_loaded && farthest == 0;
    last_step = is_loaded && !is_filled && !is_fixed ? pass.steps - (farthest + radius - 1) / radius : 0;
  }

 private:
  static constexpr int radius = Closure::radius;
};

template <class Closure>
__device__ PAR_DETAIL_INLINE void run_tile(const Closure& body, const stencil_pass& pass, const tile_plan& plan) {
  using T = typename Closure::to_type;
  constexpr int rank = Closure::rank;
  int which = 0;
  while (blockIdx.x >= plan.regions[which].end_block) ++which;
  const tile_region& region = plan.regions[which];
  unsigned tile = blockIdx.x - (which > 0 ? plan.regions[which - 1].end_block : 0);
  [[maybe_unused]] int start[3] = {};  // for nvcc 12.0, which misses its use
  int stride[3], size = 1;
#pragma unroll
  for (int axis = 2; axis >= 0; --axis) {
    stride[axis] = size;
    if (Closure::reach(axis) == 0) continue;
    const unsigned outer = axis > 0 ? tile / static_cast<unsigned>(region.tiles[axis]) : 0;
    start[axis] = region.first[axis] + static_cast<int>(tile - outer * region.tiles[axis]) * region.tile[axis];
    tile = outer;
    size *= region.tile[axis] + 2 * pass.steps * Closure::radius;
  }

  tile_cell<Closure> own[cells_of_a_thread];
#pragma unroll
  for (int k = 0; k < cells_of_a_thread; ++k) {
    own[k] = {pass, region, start, stride, static_cast<int>(k * blockDim.x + threadIdx.x), size};
  }
  wait_for_prior_kernel();
  cell<T> values[cells_of_a_thread];
#pragma unroll
  for (int k = 0; k < cells_of_a_thread; ++k) {
    const int* const at = own[k].index;
    values[k].value = body.outside;
    if (own[k].is_loaded && !own[k].is_filled) {
      values[k].value = reinterpret_cast<const T*>(pass.from)[offset_in(pass.from_stride, at[0], at[1], at[2])];
    }
  }
  T* const room = stencil_room<T>();
#pragma unroll
  for (int k = 0; k < cells_of_a_thread; ++k) {
    if (own[k].is_loaded) room[own[k].place] = room[plan.cells + own[k].place] = values[k].value;
  }

  int now = 0;
#pragma unroll 1
  for (int step = 1; step <= pass.steps; ++step, now = plan.cells - now) {
    __syncthreads();
#pragma unroll
    for (const tile_cell<Closure>& each : own) {
      if (step > each.last_step) continue;
      room[plan.cells - now + each.place] =
          Closure::apply(body.body, {room + now + each.centre, own_axes<rank>(stride), own_axes<rank>(each.index)});
    }
  }

  change_meter<T> meter;
#pragma unroll
  for (const tile_cell<Closure>& each : own) {
    if (!each.is_stored) continue;
    const int* const at = each.index;
    const T value = room[now + each.place];
    reinterpret_cast<T*>(pass.to)[offset_in(pass.to_stride, at[0], at[1], at[2])] = value;
    if (pass.change != nullptr && each.last_step > 0) meter.note(room[plan.cells - now + each.place], value);
  }
  meter.publish(pass.change);
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
