// Several steps of a stencil in registers. A warp walks through the planes of a strip, and each step follows the one
// before it at a distance. Lanes pass their outer columns by shuffles, and warps their outer rows in shared memory.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/block_tree.hpp>
#include <par/detail/stencils/cell_runs.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

template <class Closure, int Columns, int Rows, int Depth, int Warps>
class stencil_walk {
  using T = typename Closure::to_type;
  using run_type = cell_run<T, Columns>;
  static constexpr stencil_shape shape{Columns, Rows, Depth, Warps};
  static constexpr int rank = Closure::rank, radius = Closure::radius, up = Closure::reach(1);
  static constexpr int ring = 2 * radius + 1, height = Rows + 2 * up, width = Columns + 2 * radius;
  static constexpr int area = height * width, margin = walk_margin(shape, radius), warps = Warps;
  /// The planes that are on their way from memory.
  static constexpr int ahead = rank == 3 ? 1 : ring;
  static constexpr int exchanged = walk_exchange(shape, radius);

  struct own_runs {
    run_type at[Rows];
  };

 public:
  __device__ PAR_DETAIL_INLINE stencil_walk(const Closure& body, const stencil_pass& pass, const walk_plan& plan)
      : body_(body), pass_(pass), plan_(plan), lane_(threadIdx.x), warp_(rank == 3 ? threadIdx.y : 0) {
    const unsigned strip = rank == 3 ? blockIdx.x : blockIdx.x * warps + threadIdx.y;
    x_ = start_of(2, strip, walk_lanes * Columns - 2 * margin) - margin + lane_ * Columns;
    y_ = rank == 3 ? start_of(1, blockIdx.y, warps * Rows - 2 * Depth * up) - Depth * up + warp_ * Rows : 0;
    z_ = start_of(0, blockIdx.z, plan.planes) - Depth * radius;
  }

  __device__ PAR_DETAIL_INLINE void run() {
    // A multiple of `ring`.
    const int count = plan_.planes + 2 * Depth * radius;
    const T* from = reinterpret_cast<const T*>(pass_.from) + offset_in(pass_.from_stride, z_, y_, x_);
    T* to = reinterpret_cast<T*>(pass_.to) + offset_in(pass_.to_stride, z_ - Depth * radius, y_, x_);
    own_runs coming[ahead];
#pragma unroll
    for (int k = 0; k < ahead; ++k, from += pass_.from_stride[0]) coming[k] = load(from);

    held<T> kept[Depth][ring * area];
#pragma unroll
    for (int k = 0; k < Depth * ring * area; ++k) kept[k / (ring * area)][k % (ring * area)].set(zero_bits<T>());
    change_meter<T> meter;
#pragma unroll 1
    for (int first = 0; first < count; first += ring) {
      // Unrolled, so that the planes take turns by name and nothing moves.
#pragma unroll
      for (int turn = 0; turn < ring; ++turn, from += pass_.from_stride[0], to += pass_.to_stride[0]) {
        const int loaded = first + turn;
        held<T> fresh[Rows * Columns];
#pragma unroll
        for (int k = 0; k < Rows * Columns; ++k) fresh[k].set(coming[turn % ahead].at[k / Columns].get(k % Columns));
        if (loaded + ahead < count) coming[turn % ahead] = load(from);
#pragma unroll
        for (int step = 1; step <= Depth; ++step) {
          surround(fresh, kept[step - 1] + turn * area);
          advance({kept[step - 1], turn + 1}, step, loaded, fresh);
        }
        const held<T>* const before = kept[Depth - 1] + (turn + 1 + radius) % ring * area;
        if (loaded >= 2 * Depth * radius) store(fresh, before, to, meter);
      }
    }
    meter.publish(pass_.change);
  }

 private:
  __device__ PAR_DETAIL_INLINE int start_of(int axis, unsigned part, int size) const {
    return min(plan_.first[axis] + static_cast<int>(part) * size, plan_.last_start[axis]);
  }

  /// Whether that place of a thread's `Count` is at least `lost` from both ends of the `Threads`.
  template <int Count, int Threads>
  __device__ PAR_DETAIL_INLINE static bool survives(int thread, int place, int lost) {
    const int lowest = (lost - place + Count - 1) / Count, end = Threads - (lost + place) / Count;
    return static_cast<unsigned>(thread - lowest) < static_cast<unsigned>(end - lowest);
  }

  __device__ PAR_DETAIL_INLINE own_runs load(const T* from) const {
    own_runs runs;
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const T* const line = from + row * pass_.from_stride[1];
      if (plan_.loads_wide) {
        runs.at[row] = run_type::at(line);
      } else {
#pragma unroll
        for (int k = 0; k < Columns; ++k) runs.at[row].set(k, line[k]);
      }
    }
    return runs;
  }

  __device__ PAR_DETAIL_INLINE static run_type run_of(const held<T>* cells) {
    run_type run;
#pragma unroll
    for (int k = 0; k < Columns; ++k) run.set(k, cells[k].get_valid());
    return run;
  }

  /// `before` is the plane as the last step found it.
  __device__ PAR_DETAIL_INLINE void store(const held<T>* fresh, const held<T>* before, T* to,
                                          change_meter<T>& meter) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      if (!survives<Columns, walk_lanes>(lane_, 0, margin) || !survives<Rows, warps>(warp_, row, Depth * up)) continue;
      T* const line = to + row * pass_.to_stride[1];
      const held<T>* const cells = fresh + row * Columns;
      if (plan_.stores_wide) {
        run_of(cells).store(line);
      } else {
#pragma unroll
        for (int k = 0; k < Columns; ++k) line[k] = cells[k].get();
      }
      if (pass_.change == nullptr) continue;
#pragma unroll
      for (int k = 0; k < Columns; ++k) meter.note(before[(up + row) * width + radius + k].get(), cells[k].get());
    }
  }

  /// Puts a thread's cells into a plane, among their neighbours.
  __device__ PAR_DETAIL_INLINE void surround(const held<T>* fresh, held<T>* plane) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const held<T>* const own = fresh + row * Columns;
      held<T>* const line = plane + (up + row) * width;
#pragma unroll
      for (int k = 0; k < Columns; ++k) line[radius + k].take(own[k]);
#pragma unroll
      for (int k = 0; k < radius; ++k) {
        line[k].template take_from_neighbour<lanes::read_below>(own[Columns - radius + k]);
        line[radius + Columns + k].template take_from_neighbour<lanes::read_above>(own[k]);
      }
    }
    if constexpr (rank == 3) exchange_rows(fresh, plane);
  }

  /// Two rooms take turns, so that one barrier is enough.
  __device__ PAR_DETAIL_INLINE void exchange_rows(const held<T>* fresh, held<T>* plane) {
    constexpr int pitch = (walk_lanes + 2) * Columns;
    room_ = exchanged - room_;
    T* const mine = stencil_room<T>() + room_ + warp_ * 2 * up * pitch + (lane_ + 1) * Columns;
#pragma unroll
    for (int row = 0; row < 2 * up; ++row) {
      run_of(fresh + (row < up ? row : Rows - 2 * up + row) * Columns).store(mine + row * pitch);
    }
    __syncthreads();
    const T* const above = mine - (warp_ > 0 ? up * pitch : 0);
    const T* const below = mine + (warp_ + 1 < warps ? 2 * up * pitch : 0);
#pragma unroll
    for (int row = 0; row < 2 * up; ++row) {
      const T* const theirs = row < up ? above + row * pitch : below + (row - up) * pitch;
      const run_type run = run_type::at(theirs);
#pragma unroll
      for (int k = -radius; k < Columns + radius; ++k) {
        plane[(row < up ? row : Rows + row) * width + radius + k].set(k >= 0 && k < Columns ? run.get(k) : theirs[k]);
      }
    }
  }

  /// One step of the middle plane. The body sees only windows that single steps would show it, so the cells at the
  /// strip's sides, and those of its first planes, pass on what the step before made.
  __device__ PAR_DETAIL_INLINE void advance(const neighbourhood<T, ring, area>& near, int step, int loaded,
                                            held<T>* made) const {
    const bool is_ready = loaded >= 2 * step * radius;
#pragma unroll
    for (int k = 0; k < Rows * Columns; ++k) {
      const int row = k / Columns, column = k % Columns;
      const T& centre = near.at[radius * area + (up + row) * width + radius + column].value;
      if (is_ready & survives<Columns, walk_lanes>(lane_, column, step * radius) &
          survives<Rows, warps>(warp_, row, step * up)) {
        made[k].set(Closure::apply(body_.body, {&centre,
                                                own_axes<rank>(area, width, 1),
                                                own_axes<rank>(z_ + loaded - step * radius, y_ + row, x_ + column)}));
      }
    }
  }

  const Closure& body_;
  const stencil_pass& pass_;
  const walk_plan& plan_;
  int lane_, warp_, x_, y_, z_, room_ = 0;
};

}  // namespace par::detail
#endif
