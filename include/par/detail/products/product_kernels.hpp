// A product on a GPU. A block stages slabs of both tables in shared memory, and each thread keeps a tile of totals in
// registers. Every kernel joins a result's terms in the same order.
//
// The choice of tile therefore changes no result. Only a product with few results cuts its depth into chunks, by the
// shapes alone, and reduce_into joins their totals.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/products/product.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// The elements of one wide load, up to 4.
template <class T>
inline constexpr int adjacent_elements = sizeof(T) <= 4   ? 4
                                         : sizeof(T) <= 8 ? 2
                                                          : 1;

/// `Depth` steps of k for `Lines` rows of the first table, or columns of the second. The padding keeps the threads that
/// store along k in different banks.
template <class T, int Lines, int Depth>
struct alignas(wide_bytes) product_slab {
  static constexpr int pitch = Lines + adjacent_elements<T>;
  alignas(T) std::byte bytes[Depth * pitch * sizeof(T)];

  __device__ PAR_DETAIL_INLINE T* at(int k, int line) { return reinterpret_cast<T*>(bytes) + k * pitch + line; }
};

/// One thread's share in filling slabs, in a block of `2 * Lines` threads: 4 elements for each 8 steps of k.
/// Neighbouring threads go along the axis with the shorter stride. Past the edge they repeat the last line, so that the
/// term sees only real elements.
template <class T, int Lines, int Depth>
class slab_loader {
  using slab = product_slab<T, Lines, Depth>;

 public:
  __device__ PAR_DETAIL_INLINE slab_loader(const T* origin, index_t line_stride, index_t k_stride, index_t lines_left)
      : next_(origin), k_stride_(k_stride) {
    const int thread = static_cast<int>(threadIdx.x),
              last = lines_left < Lines ? static_cast<int>(lines_left) - 1 : Lines - 1;
    const bool along_k = (k_stride < 0 ? -k_stride : k_stride) < (line_stride < 0 ? -line_stride : line_stride);
    const int line = along_k ? thread / 8 : thread % Lines, line_step = along_k ? Lines / 4 : 0;
    k_ = along_k ? thread % 8 : thread / Lines;
    k_step_ = along_k ? 0 : 2;
    place_ = k_ * slab::pitch + line;
    place_step_ = k_step_ * slab::pitch + line_step;
#pragma unroll
    for (int each = 0; each < 4; ++each) {
      const int own = line + each * line_step;
      offsets_[each] = (own < last ? own : last) * static_cast<int>(line_stride) +
                       (k_ + each * k_step_) * static_cast<int>(k_stride);
    }
  }

  /// Starts on the next slab. Unless it `IsWhole`, only `left` steps remain.
  template <bool IsWhole>
  __device__ PAR_DETAIL_INLINE void load(slab& to, int left) {
#pragma unroll
    for (int k = 0; k < Depth; k += 8, next_ += 8 * k_stride_) {
#pragma unroll
      for (int each = 0; each < 4; ++each) {
        if (IsWhole || k + k_ + each * k_step_ < left)
          start_copy(to.at(k, place_ + each * place_step_), next_ + offsets_[each]);
      }
    }
  }

 private:
  const T* next_;
  index_t k_stride_;
  int offsets_[4], k_, k_step_, place_, place_step_;
};

template <class Body, int Number>
class tiled_product {
  using T = typename Body::total_type;
  using A = typename Body::left_type;
  using B = typename Body::right_type;
  static constexpr int rows = product_tiles[Number].rows, columns = product_tiles[Number].columns,
                       own_rows = product_tiles[Number].own_rows, own_columns = product_tiles[Number].own_columns,
                       stages = product_tiles[Number].stages;
  static constexpr std::size_t operand_bytes = sizeof(A) > sizeof(B) ? sizeof(A) : sizeof(B);
  /// The stages then take under 48 KiB, which every GPU gives a block.
  static constexpr int depth = operand_bytes <= 4 ? 16 : 8;
  static constexpr int threads_across = columns / own_columns, threads_down = rows / own_rows;
  static constexpr int run_down = adjacent_elements<A>,
                       run_across = adjacent_elements<std::conditional_t<(sizeof(T) > sizeof(B)), T, B>>;

 public:
  static constexpr int threads = threads_across * threads_down;
  /// Larger values would leave the registers.
  static constexpr bool is_possible = operand_bytes <= (rows > 32 ? 8 : 16) && sizeof(T) <= (rows > 32 ? 8 : 16);
  /// A tile of 4-byte totals fits 128 registers, so that 512 threads are resident.
  static constexpr int least_blocks = sizeof(T) <= 4 && operand_bytes <= 4 ? 512 / threads : 1;
  static_assert(threads == 2 * rows && threads == 2 * columns && threads_across % 8 == 0);

  __device__ PAR_DETAIL_INLINE static void run(const Body& body, const product_plan& plan) {
    __shared__ product_slab<A, rows, depth> lefts[stages];
    __shared__ product_slab<B, columns, depth> rights[stages];
    const product_shape& shape = body.shape;
    const index_t tile = plan.first_tile + blockIdx.x, layer = tile / plan.across / plan.down;
    const index_t top = tile / plan.across % plan.down * rows, left = tile % plan.across * columns;
    const index_t z = layer % shape.batch, first = shape.first_of(layer);
    slab_loader<A, rows, depth> from_a(&body.a(z, top, first), body.a.stride(1), body.a.stride(2), shape.height - top);
    slab_loader<B, columns, depth> from_b(&body.b(z, first, left), body.b.stride(2), body.b.stride(1),
                                          shape.width - left);
    const auto load = [&](int stage, int steps) {
      if (steps >= depth) {
        from_a.template load<true>(lefts[stage], steps), from_b.template load<true>(rights[stage], steps);
      } else if (steps > 0) {
        from_a.template load<false>(lefts[stage], steps), from_b.template load<false>(rights[stage], steps);
      }
      end_copy_group();
    };

    // A warp is 8 threads wide and 4 high. Shared memory serves a wide load twice as fast if lanes whose numbers differ
    // by 1, or by 2, read the same address.
    const int warp = static_cast<int>(threadIdx.x) / 32, lane = static_cast<int>(threadIdx.x) % 32;
    const int x0 = (warp % (threads_across / 8) * 8 + (lane & 1) + (lane >> 1 & 6)) * run_across;
    const int y0 = (warp / (threads_across / 8) * 4 + (lane >> 1 & 1) + (lane >> 3 & 2)) * run_down;
    int stage = 0, steps = static_cast<int>(shape.depth_of(layer));
    const auto fetch = [&](int k) {
      fragment some;
#pragma unroll
      for (int y = 0; y < own_rows; ++y) some.a[y].value = lefts[stage].at(k, y0)[row_of(y)];
#pragma unroll
      for (int x = 0; x < own_columns; ++x) some.b[x].value = rights[stage].at(k, x0)[column_of(x)];
      return some;
    };
    const auto next_slab = [&] {
      wait_for_copies<stages - 2>();
      __syncthreads();
      load(stage, steps - stages * depth);
      stage = stage + 1 < stages ? stage + 1 : 0;
      steps -= depth;
    };
    cell<T> totals[own_rows][own_columns];
    const auto take = [&](const fragment& some, const auto& join) {
#pragma unroll
      for (int y = 0; y < own_rows; ++y) {
#pragma unroll
        for (int x = 0; x < own_columns; ++x)
          totals[y][x].value = join(totals[y][x].value, some.a[y].value, some.b[x].value);
      }
    };
    const auto step = [&](const T& total, const A& a, const B& b) { return body.step(total, a, b); };

#pragma unroll
    for (int each = 0; each < stages; ++each) load(each, steps - each * depth);
    wait_for_copies<stages - 1>();
    __syncthreads();
    int skipped = body.starts_with_identity ? 0 : 1;
    if (skipped == 0) take(fetch(0), [&](const T& /*unset*/, const A& /*a*/, const B& /*b*/) { return body.identity; });
    if (skipped != 0) take(fetch(0), [&](const T& /*unset*/, const A& a, const B& b) { return body.start(a, b); });
#pragma unroll 1
    for (; steps > 0; skipped = 0) {
      // Each step's operands are fetched during the step before, even across the barrier.
#pragma unroll 1
      for (fragment now = fetch(0); steps >= depth && skipped == 0;) {
#pragma unroll
        for (int k = 1; k <= depth; ++k) {
          if (k == depth) next_slab();
          const fragment next = fetch(k % depth);
          take(now, step);
          now = next;
        }
      }
#pragma unroll 1
      for (int k = skipped; k < steps && k < depth; ++k) take(fetch(k), step);
      if (steps <= depth) break;
      next_slab();
    }
    store(body, totals, layer, top + y0, left + x0);
  }

 private:
  /// A thread's operands for one step.
  struct fragment {
    cell<A> a[own_rows];
    cell<B> b[own_columns];
  };

  /// A thread's rows and columns come in runs, one wide load each. These count from its first.
  __device__ static constexpr int row_of(int own) {
    return own / run_down * (threads_down * run_down) + own % run_down;
  }
  __device__ static constexpr int column_of(int own) {
    return own / run_across * (threads_across * run_across) + own % run_across;
  }

  __device__ PAR_DETAIL_INLINE static void store(const Body& body, const cell<T> (&totals)[own_rows][own_columns],
                                                 index_t layer, index_t y0, index_t x0) {
    const index_t height = body.shape.height - y0, width = body.shape.width - x0;
    if (height <= 0 || width <= 0) return;
    const index_t down = body.out.stride(1), across = body.out.stride(2);
    T* const origin = &body.out(layer, y0, x0);
    constexpr bool can_be_wide = run_across * sizeof(T) == wide_bytes;
    const bool is_wide = can_be_wide && across == 1 && body.shape.width % run_across == 0 &&
                         (reinterpret_cast<std::uintptr_t>(origin) | down * sizeof(T)) % wide_bytes == 0;
#pragma unroll
    for (int y = 0; y < own_rows; ++y) {
      if (row_of(y) >= height) return;
      T* const row = origin + row_of(y) * down;
#pragma unroll
      for (int x = 0; x < own_columns; x += run_across) {
        if constexpr (can_be_wide) {
          uint4 run;
          memcpy(&run, &totals[y][x], sizeof run);
          if (is_wide && column_of(x) < width) *reinterpret_cast<uint4*>(row + column_of(x)) = run;
        }
#pragma unroll
        for (int each = x; each < x + run_across; ++each) {
          if (!is_wide && column_of(each) < width) row[column_of(each) * across] = totals[y][each].value;
        }
      }
    }
  }
};

// AMD's second number counts waves, and means something else.
template <class Closure, int Number, class Tiled = tiled_product<typename Closure::body_type, Number>>
__global__ void __launch_bounds__(Tiled::threads, PAR_DETAIL_AMD ? 1 : Tiled::least_blocks)
    product_in_tiles(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE product_plan plan,
                     const PAR_DETAIL_IN_PLACE Closure closure) {
  declare_wide_kernel<false>();
  if (box.can_fail) note_box(box);
  if constexpr (PAR_DETAIL_DEVICE_PASS) Tiled::run(closure.body, plan);
}

/// Here a tile is a block's threads, which take the results in row-major order.
template <class Closure>
__global__ void __launch_bounds__(largest_loop_block)
    product_by_result(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE product_plan plan,
                      const PAR_DETAIL_IN_PLACE Closure closure) {
  declare_wide_kernel<false>();
  if (box.can_fail) note_box(box);
  const product_shape& shape = closure.body.shape;
  const index_t result = (plan.first_tile + blockIdx.x) * largest_loop_block + threadIdx.x, row = result / shape.width;
  if constexpr (PAR_DETAIL_DEVICE_PASS) {
    if (row < shape.layers() * shape.height)
      closure.on_device(row / shape.height, row % shape.height, result % shape.width);
  }
}

template <class Closure, int Number>
const void* tiled_product_address() {
  if constexpr (tiled_product<typename Closure::body_type, Number>::is_possible) {
    return reinterpret_cast<const void*>(&product_in_tiles<Closure, Number>);
  } else {
    return nullptr;
  }
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
