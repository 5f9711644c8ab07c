// One step of a stencil on a GPU. A thread advances through a few planes, and loads each neighbour once.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/stencils/cell_runs.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// Rows have no gaps, and several columns need them aligned. `Careful` is for a thread that meets the border.
template <class Closure, int Columns, int Rows, int Batch, bool Careful>
class stencil_step {
  using from_type = typename Closure::from_type;
  using to_type = typename Closure::to_type;
  static constexpr int back = Closure::reach(0), up = Closure::reach(1), side = Closure::reach(2);
  static constexpr int height = Rows + 2 * up, width = Columns + 2 * side, area = height * width;

 public:
  __device__ PAR_DETAIL_INLINE stencil_step(const Closure& body, const stencil_pass& pass, int y, int x)
      : body_(body), pass_(pass), y_(y), x_(x) {
#pragma unroll
    for (int row = 0; row < height; ++row) rows_[row] = source(1, y - up + row);
#pragma unroll
    for (int k = 0; k < width; ++k) columns_[k] = is_own(k) ? x - side + k : source(2, x - side + k);
  }

  __device__ PAR_DETAIL_INLINE void run(int first, int end, const step_plan& plan) const {
    held<from_type> nearby[(Batch + 2 * back) * area];
    prefetch(first, end, plan);
#pragma unroll
    for (int plane = 0; plane < 2 * back; ++plane) load(first - back + plane, nearby + plane * area);
#pragma unroll 1
    for (int z = first; z < end; z += Batch) {
#pragma unroll
      for (int plane = 0; plane < Batch; ++plane) load(z + back + plane, nearby + (2 * back + plane) * area);
      prefetch(z + Batch, end, plan);
      const neighbourhood<from_type, Batch + 2 * back, area> cells(nearby);
      // The body's own loads could not pass a store, so all the stores come last.
      results made[Batch * Rows];
#pragma unroll
      for (int k = 0; k < Batch * Rows; ++k) {
        const int plane = k / Rows, row = k % Rows;
        if (Careful && (z + plane >= end || y_ + row >= extent(1))) continue;
        made[k] = apply(z + plane, y_ + row, cells.at + (back + plane) * area + (up + row) * width + side);
      }
#pragma unroll
      for (int k = 0; k < Batch * Rows; ++k) {
        const int plane = k / Rows, row = k % Rows;
        if (Careful && (z + plane >= end || y_ + row >= extent(1))) continue;
        store(z + plane, y_ + row, made[k]);
      }
#pragma unroll
      for (int k = 0; k < 2 * back * area; ++k) nearby[k].take(nearby[Batch * area + k]);
    }
  }

 private:
  using results = std::conditional_t<Columns == 1, cell<to_type>, cell_run<to_type, (Columns > 1 ? Columns : 4)>>;

  __device__ PAR_DETAIL_INLINE void prefetch(int z, int end, const step_plan& plan) const {
    const bool has_rows = Closure::rank > 1 && (!Careful || y_ + Rows <= extent(1));
#pragma unroll
    for (int plane = z; plane < z + Batch; ++plane) {
      if (has_rows && plane < end)
        prefetch_companions<typename Closure::body_type, Rows>(plan.companions, plane, y_, x_);
    }
  }

  __device__ PAR_DETAIL_INLINE static bool is_own(int k) { return k >= side && k < side + Columns; }
  __device__ PAR_DETAIL_INLINE int extent(int axis) const { return static_cast<int>(pass_.extent[axis]); }

  __device__ PAR_DETAIL_INLINE int source(int axis, int at) const {
    if (Closure::reach(axis) == 0 && Closure::rank < 3 && axis == 1) return 0;
    return Careful ? source_of(at, extent(axis), pass_.rule) : at;
  }

  __device__ PAR_DETAIL_INLINE void load(int z, held<from_type>* plane) const {
    const from_type* const start = reinterpret_cast<const from_type*>(pass_.from) + source(0, z) * pass_.from_stride[0];
#pragma unroll
    for (int row = 0; row < height; ++row) {
      const from_type* const line = start + rows_[row] * pass_.from_stride[1];
      [[maybe_unused]] cell_run<from_type, (Columns > 1 ? Columns : 4)> run;
      if constexpr (Columns > 1) run = decltype(run)::at(line + x_);
      const bool has_line = is_inside(z, extent(0)) && (up == 0 || rows_[row] == y_ - up + row);
#pragma unroll
      for (int k = 0; k < width; ++k) {
        held<from_type>& own = plane[row * width + k];
        if (Columns > 1 && is_own(k)) {
          own.set(run.get(k - side));
        } else {
          own.set(Careful ? line[columns_[k]] : (line + x_)[k - side]);
        }
        const bool is_outside = !has_line || columns_[k] != x_ - side + k;
        if (Careful && pass_.rule == edge_rule::constant && is_outside) own.set(body_.outside);
      }
    }
  }

  __device__ PAR_DETAIL_INLINE results apply(int z, int y, const cell<from_type>* centres) const {
    const bool keeps = Careful && pass_.rule == edge_rule::keep;
    const bool is_near = is_near_border(z, extent(0), back) || is_near_border(y, extent(1), up);
    results run;
#pragma unroll
    for (int k = 0; k < Columns; ++k) {
      const to_type value =
          keeps && (is_near || is_near_border(x_ + k, extent(2), side))
              ? Closure::kept(centres[k].value)
              : Closure::apply(body_.body, {&centres[k].value, own_axes<Closure::rank>(area, width, 1),
                                            own_axes<Closure::rank>(z, y, x_ + k)});
      if constexpr (Columns > 1) run.set(k, value);
      if constexpr (Columns == 1) run.value = value;
    }
    return run;
  }

  __device__ PAR_DETAIL_INLINE void store(int z, int y, const results& run) const {
    to_type* const line = reinterpret_cast<to_type*>(pass_.to) + offset_in(pass_.to_stride, z, y, 0);
    if constexpr (Columns == 1) line[x_] = run.value;
    if constexpr (Columns > 1) run.store(line + x_);
  }

  const Closure& body_;
  const stencil_pass& pass_;
  int y_, x_, rows_[height], columns_[width];
};

/// The columns that do not fill a thread are left out.
template <class Closure, int Columns, int Rows, int Batch>
__device__ PAR_DETAIL_INLINE void run_step(const Closure& body, const stencil_pass& pass, const step_plan& plan) {
  const int planes = plan.planes;
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * Columns;
  const int y = Closure::rank > 2 ? static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) * Rows : 0;
  const int z = Closure::rank > 1 ? static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z) * planes : 0;
  const int first[3] = {z, y, x}, end[3] = {z + planes, y + Rows, x + Columns};
  const auto depth = static_cast<int>(pass.extent[0]);
  const bool has_work = z < depth && y < pass.extent[1] && end[2] <= pass.extent[2];
  bool meets_border = false;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    meets_border |= first[axis] < Closure::reach(axis) || end[axis] + Closure::reach(axis) > pass.extent[axis];
  }
  // A warp that took both ways would take them in turn.
  const bool is_careful = lanes::ballot(has_work && meets_border) != 0;
  if (!has_work) return;
  if (is_careful) {
    stencil_step<Closure, Columns, Rows, Batch, true>(body, pass, y, x).run(z, end[0] < depth ? end[0] : depth, plan);
  } else {
    stencil_step<Closure, Columns, Rows, Batch, false>(body, pass, y, x).run(z, end[0], plan);
  }
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
