// Register streaming: several steps of a stencil at once. A warp advances through the planes of a strip, and each step
// follows the one before it at a distance. Lanes pass their outer columns by shuffles, and warps their outer rows in
// shared memory.
#pragma once

#include <par/config.hpp>
#include <par/detail/reductions/block_tree.hpp>
#include <par/detail/stencils/cell_runs.hpp>
#include <par/detail/stencils/stencil_closure.hpp>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// Where a thread's `Count` cells lie along one axis of a strip. Each step spoils `Radius` more at the strip's sides,
/// and `Rim` are not stored there, unless that side is a kept border.
template <int Count, int Threads, int Rim, int Radius>
struct strip_place {
  static constexpr int span = Count * Threads;
  int thread, first;
  bool keeps_low, keeps_high;

  __device__ PAR_DETAIL_INLINE strip_place(const stencil_pass& pass, const strip_plan& plan, int axis, unsigned strip,
                                           unsigned own, bool keeps)
      : thread(static_cast<int>(own)) {
    const int start = min(static_cast<int>(strip) * (span - 2 * Rim), plan.last_start[axis]);
    first = start + thread * Count;
    keeps_low = keeps && start == 0;
    keeps_high = keeps && start + span == pass.extent[axis];
  }

  /// Whether the cell is at least that far from each side. Cells for which it means the same share the comparison.
  __device__ PAR_DETAIL_INLINE bool is_within(int cell, int low, int high) const {
    const int lowest = (low - cell + Count - 1) / Count, end = Threads - (high + cell) / Count;
    return static_cast<unsigned>(thread - lowest) < static_cast<unsigned>(end - lowest);
  }
  __device__ PAR_DETAIL_INLINE bool can_take(int cell, int step) const {
    return is_within(cell, (keeps_low ? 1 : step) * Radius, (keeps_high ? 1 : step) * Radius);
  }
  __device__ PAR_DETAIL_INLINE bool stores(int cell) const {
    return is_within(cell, keeps_low ? 0 : Rim, keeps_high ? 0 : Rim);
  }
};

template <class Closure, int Columns, int Rows, int Depth, int Warps>
class register_streaming {
  using T = typename Closure::to_type;
  using run_type = cell_run<T, Columns>;
  static constexpr stencil_shape shape{Columns, Rows, Depth, Warps};
  static constexpr int rank = Closure::rank, radius = Closure::radius, up = Closure::reach(1);
  static constexpr int ring = 2 * radius + 1, height = Rows + 2 * up, width = Columns + 2 * radius;
  static constexpr int area = height * width, lost = Depth * radius, margin = strip_margin(shape, radius),
                       warps = Warps;
  /// The planes that are on their way to registers, and to the cache.
  static constexpr int queued = rank == 3 ? 1 : ring, ahead = rank == 3 ? 3 : ring + 6;
  static constexpr int cells = Rows * Columns, exchanged = strip_exchange(shape, radius);

  struct own_runs {
    run_type at[Rows];
  };

 public:
  __device__ PAR_DETAIL_INLINE register_streaming(const Closure& body, const stencil_pass& pass, const strip_plan& plan)
      : body_(body),
        pass_(pass),
        plan_(plan),
        columns_(pass, plan, 2, rank == 3 ? blockIdx.x : blockIdx.x * warps + threadIdx.y, threadIdx.x, keeps()),
        rows_(pass, plan, 1, blockIdx.y, threadIdx.y, keeps()),
        x_(columns_.first),
        y_(rank == 3 ? rows_.first : 0),
        z_(min(static_cast<int>(blockIdx.z) * (plan.planes - 2 * lost), plan.last_start[0])),
        keeps_first_(keeps() && z_ == 0),
        keeps_last_(keeps() && z_ + plan.planes == pass.extent[0]) {}

  __device__ PAR_DETAIL_INLINE void run() {
    const int planes = plan_.planes;
    const int first_store = keeps_first_ ? lost : 2 * lost, end = keeps_last_ ? planes + lost : planes;
    const T* from = reinterpret_cast<const T*>(pass_.from) + offset_in(pass_.from_stride, z_, y_, x_);
    T* to = reinterpret_cast<T*>(pass_.to) + offset_in(pass_.to_stride, z_ - lost, y_, x_);
    own_runs coming[queued];
#pragma unroll
    for (int k = 0; k < queued; ++k, from += pass_.from_stride[0]) coming[k] = load(from);

    held<T> kept[Depth][ring * area];
#pragma unroll
    for (int k = 0; k < Depth * ring * area; ++k) kept[k / (ring * area)][k % (ring * area)].set(zero_bits<T>());
    // For rank 3: the set of cells that take each step.
    unsigned live[Depth] = {};
#pragma unroll
    for (int k = 0; k < (rank == 3 ? Depth * cells : 0); ++k) {
      const int step = k / cells + 1;
      const bool across = columns_.can_take(k % Columns, step), down = rows_.can_take(k % cells / Columns, step);
      if (across & down) live[step - 1] |= 1U << k % cells;
    }
    change_meter<T> meter;
#pragma unroll 1
    for (int first = 0; first < end; first += ring) {
      // Unrolled, so that the planes take turns by name and nothing moves.
#pragma unroll
      for (int turn = 0; turn < ring; ++turn, to += pass_.to_stride[0]) {
        const int loaded = first + turn;
        held<T> fresh[Rows * Columns];
#pragma unroll
        for (int k = 0; k < Rows * Columns; ++k) fresh[k].set(coming[turn % queued].at[k / Columns].get(k % Columns));
        if (loaded + queued < planes) coming[turn % queued] = load(from);
        if (loaded + ahead < planes) prefetch(from + (ahead - queued) * pass_.from_stride[0], z_ + loaded + ahead);
        from += pass_.from_stride[0];
#pragma unroll
        for (int step = 1; step <= Depth; ++step) {
          surround(fresh, kept[step - 1] + turn * area);
          advance({kept[step - 1], turn + 1}, step, loaded, live[step - 1], fresh);
        }
        const held<T>* const before = kept[Depth - 1] + (turn + 1 + radius) % ring * area;
        const bool is_kept_plane = is_near_border(z_ + loaded - lost, static_cast<int>(pass_.extent[0]), radius);
        const unsigned measured = !keeps() ? ~0U : is_kept_plane ? 0 : live[Depth - 1];
        if (loaded >= first_store && loaded < end) store(fresh, before, to, measured, meter);
      }
    }
    meter.publish(pass_.change);
  }

 private:
  __device__ PAR_DETAIL_INLINE bool keeps() const { return streams_to_border(rank, pass_.rule); }

  __device__ PAR_DETAIL_INLINE void prefetch(const T* from, int z) const {
    // A block of rank 3 has enough loads in flight already.
    if constexpr (rank == 2) prefetch_line(from);
    prefetch_companions<typename Closure::body_type, Rows>(plan_.companions, z, y_, x_);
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

  __device__ PAR_DETAIL_INLINE static run_type run_of(const held<T>* own) {
    run_type run;
#pragma unroll
    for (int k = 0; k < Columns; ++k) run.set(k, own[k].get_valid());
    return run;
  }

  /// `before` is the plane as the last step found it. `measured` is the set of cells outside a kept border.
  __device__ PAR_DETAIL_INLINE void store(const held<T>* fresh, const held<T>* before, T* to, unsigned measured,
                                          change_meter<T>& meter) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      if (!columns_.stores(0) || (rank == 3 && !rows_.stores(row))) continue;
      T* const line = to + row * pass_.to_stride[1];
      const held<T>* const own = fresh + row * Columns;
      if (plan_.stores_wide) {
        run_of(own).store(line);
      } else {
#pragma unroll
        for (int k = 0; k < Columns; ++k) line[k] = own[k].get();
      }
      if (pass_.change == nullptr) continue;
#pragma unroll
      for (int k = 0; k < Columns; ++k) {
        if ((measured >> (row * Columns + k) & 1) != 0)
          meter.note(before[(up + row) * width + radius + k].get(), own[k].get());
      }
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
    constexpr int pitch = (strip_lanes + 2) * Columns;
    room_ = exchanged - room_;
    T* const mine = stencil_room<T>() + room_ + rows_.thread * 2 * up * pitch + (columns_.thread + 1) * Columns;
#pragma unroll
    for (int row = 0; row < 2 * up; ++row) {
      run_of(fresh + (row < up ? row : Rows - 2 * up + row) * Columns).store(mine + row * pitch);
    }
    __syncthreads();
    const T* const above = mine - (rows_.thread > 0 ? up * pitch : 0);
    const T* const below = mine + (rows_.thread + 1 < warps ? 2 * up * pitch : 0);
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
  /// strip's ends skip it, as those of a kept border do.
  __device__ PAR_DETAIL_INLINE void advance(const neighbourhood<T, ring, area>& nearby, int step, int loaded,
                                            unsigned live, held<T>* made) const {
    const int plane = loaded - step * radius;
    const bool is_ready =
        (loaded >= (keeps_first_ ? step + 1 : 2 * step) * radius) & (!keeps_last_ || plane < plan_.planes - radius);
    if constexpr (rank == 3) live = opaque(is_ready ? live : 0);
#pragma unroll
    for (int k = 0; k < Rows * Columns; ++k) {
      const int row = k / Columns, column = k % Columns;
      const T& centre = nearby.at[radius * area + (up + row) * width + radius + column].value;
      if (rank == 3) made[k].set(centre);
      if (rank == 3 ? (live >> k & 1) != 0 : is_ready & columns_.can_take(column, step)) {
        made[k].set(Closure::apply(body_.body, {&centre, own_axes<rank>(area, width, 1),
                                                own_axes<rank>(index_t{z_} + loaded - step * radius, index_t{y_} + row,
                                                               index_t{x_} + column)}));
      }
    }
  }

  const Closure& body_;
  const stencil_pass& pass_;
  const strip_plan& plan_;
  const strip_place<Columns, strip_lanes, margin, radius> columns_;
  const strip_place<Rows, warps, lost, radius> rows_;
  const int x_, y_, z_;
  const bool keeps_first_, keeps_last_;
  int room_ = 0;
};

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
