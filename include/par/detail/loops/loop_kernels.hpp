// The kernels that call a loop's body on a GPU.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/vendor.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/loops/shapes.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

template <class Closure, int Rank, class Axes = std::make_index_sequence<Rank>>
struct device_loop;

template <class Closure, int Rank, std::size_t... Axes>
struct device_loop<Closure, Rank, std::index_sequence<Axes...>> {
  template <std::size_t Axis>
  using index_type = index_type_of<Closure, Rank, Axis>;

  /// Each thread takes `count` positions, a block's width apart.
  template <int Unrolled>
  __device__ PAR_DETAIL_INLINE static void run_striped(const Closure& body, const gpu_box& box, std::uint32_t block,
                                                       std::uint32_t count) {
    const std::uint32_t first = (has_stages<Closure> ? block : blockIdx.x) * blockDim.x * count + threadIdx.x,
                        end = first + blockDim.x * count;
    if (Unrolled > 1 && end - blockDim.x < box.total && !box.can_fail) {
#pragma unroll
      for (int k = 0; k < Unrolled; ++k) run_position(body, box, first + k * blockDim.x);
      return;
    }
    const std::uint32_t stop = end < box.total ? end : box.total;
    if constexpr (Unrolled == 1) {
      if (first >= stop) return;
      // The wait comes as late as is safe. Inside the loop, the compiler would hoist read-only loads above it.
      wait_for_prior_kernel();
      if (box.launches_dependents) launch_dependents();
    }
#pragma unroll 1
    for (std::uint32_t position = first; position < stop; position += blockDim.x) {
      note_position(box, position);
      run_position(body, box, position);
    }
  }

  /// Each thread takes `Rows` by `Columns` adjacent indices of the last two axes, whose steps are 1.
  template <int Rows, int Columns>
  __device__ PAR_DETAIL_INLINE static void run_tile(const Closure& body, const gpu_box& box, std::uint32_t block) {
    // Tiles start on multiples of `Columns`, whatever the first index, so that their loads are aligned.
    const box_axis& columns = box.axes[Rank - 1];
    const std::uint32_t skipped = static_cast<std::uint32_t>(columns.first) % Columns;
    const std::uint32_t x_end = skipped + columns.count;
    const std::uint32_t y_end = Rank > 1 ? box.axes[Rank > 1 ? Rank - 2 : 0].count : 1;
    xyz<std::uint32_t> at{block, blockIdx.y, blockIdx.z};
    if constexpr (has_stages<Closure> && Rank > 1) {
      // The grid has been flattened into one axis.
      const std::uint32_t across = (x_end - 1) / (Columns * blockDim.x) + 1,
                          down = (y_end - 1) / (Rows * blockDim.y) + 1;
      at = {block % across, Rank > 2 ? block / across % down : block / across, block / across / down};
    }
    const std::uint32_t tile = at.x * blockDim.x + threadIdx.x, x = tile * Columns;
    const std::uint32_t y = Rank > 1 ? (at.y * blockDim.y + threadIdx.y) * Rows : 0;
    const std::uint32_t plane = Rank > 2 ? at.z * blockDim.z + threadIdx.z : 0;
    const std::uint32_t planes = Rank > 2 ? box.axes[0].count * (Rank > 3 ? box.axes[1].count : 1) : 1;
    if (x >= x_end || y >= y_end || plane >= planes) return;

    const tile_origin origin = origin_of<Columns>(box, plane, y, tile);
    const std::uint32_t position = (plane * y_end + y) * columns.count + x - skipped;
    if constexpr (Rows * Columns == 1) {
      note_position(box, position);
      run_cell(body, origin, 0, 0);
    } else if (x >= skipped && x + Columns <= x_end && y + Rows <= y_end && !box.can_fail) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
#pragma unroll
        for (int column = 0; column < Columns; ++column) run_cell(body, origin, row, column);
      }
    } else {
#pragma unroll 1
      for (int cell = 0; cell < Rows * Columns; ++cell) {
        const int row = cell / Columns, column = cell % Columns;
        if (y + row < y_end && x + column >= skipped && x + column < x_end) {
          note_position(box, position + row * columns.count + column);
          run_cell(body, origin, row, column);
        }
      }
    }
  }

  __device__ PAR_DETAIL_INLINE static void run_position(const Closure& body, const gpu_box& box,
                                                        std::uint32_t position) {
    std::uint32_t steps[Rank];
#pragma unroll
    for (int axis = Rank - 1; axis > 0; --axis) {
      const std::uint32_t outer = box.axes[axis].by_count.divide(position);
      steps[axis] = position - outer * box.axes[axis].count;
      position = outer;
    }
    steps[0] = position;
    body.on_device(index_at<Axes>(box, steps[Axes])...);
  }

 private:
  // Indices are worked out in the width that the body takes: 32-bit arithmetic is the cheaper.
  template <std::size_t Axis>
  using promoted = decltype(+index_type<Axis>{});
  static constexpr std::size_t row_axis = Rank > 1 ? Rank - 2 : 0, second_axis = Rank > 1 ? 1 : 0;

  struct tile_origin {
    promoted<0> first;
    promoted<second_axis> second;
    promoted<row_axis> y;
    promoted<Rank - 1> x;
  };

  template <std::size_t Axis>
  __device__ PAR_DETAIL_INLINE static index_type<Axis> index_at(const gpu_box& box, std::uint32_t steps) {
    using wrapping = std::make_unsigned_t<promoted<Axis>>;
    const box_axis& along = box.axes[Axis];
    return static_cast<index_type<Axis>>(static_cast<wrapping>(along.first) +
                                         steps * static_cast<wrapping>(along.step));
  }

  template <int Columns>
  __device__ PAR_DETAIL_INLINE static tile_origin origin_of(const gpu_box& box, std::uint32_t plane, std::uint32_t y,
                                                            std::uint32_t tile) {
    using row_type = promoted<row_axis>;
    using column_type = promoted<Rank - 1>;
    const std::uint32_t volume = Rank > 3 ? box.axes[1].by_count.divide(plane) : plane;
    const index_t first_tile = (box.axes[Rank - 1].first & -index_t{Columns}) / Columns;
    return {Rank > 2 ? opaque(+index_at<0>(box, volume)) : 0,
            Rank > 3 ? opaque(+index_at<second_axis>(box, plane - volume * box.axes[1].count)) : 0,
            static_cast<row_type>(box.axes[row_axis].first) + static_cast<row_type>(y),
            (static_cast<column_type>(first_tile) + static_cast<column_type>(tile)) * Columns};
  }

  template <std::size_t Axis>
  __device__ PAR_DETAIL_INLINE static index_type<Axis> cell_index(const tile_origin& origin, int row, int column) {
    if constexpr (Axis + 1 == Rank) {
      return static_cast<index_type<Axis>>(origin.x + column);
    } else if constexpr (Axis + 2 == Rank) {
      return static_cast<index_type<Axis>>(origin.y + row);
    } else {
      return Axis == 0 ? static_cast<index_type<Axis>>(origin.first) : static_cast<index_type<Axis>>(origin.second);
    }
  }

  __device__ PAR_DETAIL_INLINE static void run_cell(const Closure& body, const tile_origin& origin, int row,
                                                    int column) {
    body.on_device(cell_index<Axes>(origin, row, column)...);
  }
};

template <class Closure, int Rank, int Number>
__device__ PAR_DETAIL_INLINE void run_shape(const Closure& body, const gpu_box& box) {
  constexpr loop_kernel shape = loop_kernels[Number];
  using loop = device_loop<Closure, Rank>;
  stage_scope<Closure> stages(box);
  const Closure& own = stages.open(body);
  std::uint32_t block = blockIdx.x;
  do {
    if constexpr (shape.tiled) {
      loop::template run_tile<shape.rows, shape.columns>(own, box, block);
    } else {
      loop::template run_striped<shape.columns>(own, box, block, shape.columns > 1 ? shape.columns : box.per_thread);
    }
  } while (next_block<Closure>(block, box));
}

template <class Closure, int Rank, int Number>
__global__ void __launch_bounds__(largest_loop_block)
    plain_loop(const PAR_DETAIL_IN_PLACE gpu_box box, const PAR_DETAIL_IN_PLACE Closure body) {
  declare_wide_kernel<false>();
  // With one column, run_striped waits.
  if constexpr (loop_kernels[Number].tiled || loop_kernels[Number].columns > 1) wait_for_prior_kernel();
  if constexpr (PAR_DETAIL_DEVICE_PASS) run_shape<Closure, Rank, Number>(body, box);
}

template <class Closure, int Rank, int Number, class... Words>
__global__ void __launch_bounds__(largest_loop_block)
    rebuilt_loop(const PAR_DETAIL_IN_PLACE gpu_box box, Words* __restrict__... words) {
  wait_for_prior_kernel();
  const rebuilt_closure<Closure, loop_kernels[Number].needs == proof::regular, false, Words...> body(words...);
  if constexpr (PAR_DETAIL_DEVICE_PASS) run_shape<Closure, Rank, Number>(body.get(), box);
}

template <class Closure, int Rank, int Number, std::size_t... Words>
const void* loop_kernel_address(std::index_sequence<Words...>) {
  constexpr loop_kernel shape = loop_kernels[Number];
  if constexpr (Rank < shape.lowest_rank || Rank > shape.highest_rank || (shape.rebuilt() && sizeof...(Words) == 0) ||
                (has_stages<Closure> && !shape.takes_stages)) {
    return nullptr;
  } else if constexpr (shape.rebuilt()) {
    return reinterpret_cast<const void*>(&rebuilt_loop<Closure, Rank, Number, typename restrict_word<Words>::type...>);
  } else {
    return reinterpret_cast<const void*>(&plain_loop<Closure, Rank, Number>);
  }
}

template <class Closure, int Rank, int... Numbers>
void list_loop_kernels(const void** kernels, std::integer_sequence<int, Numbers...>) {
  ((kernels[Numbers] = loop_kernel_address<Closure, Rank, Numbers>(words_of<Closure>{})), ...);
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
