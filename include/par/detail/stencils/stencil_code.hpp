// The kernels and host loops that a stencil is compiled into.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/launch/body_type.hpp>
#include <par/detail/stencils/host_stencil.hpp>
#include <par/detail/stencils/step_kernel.hpp>
#include <par/detail/stencils/streaming_kernel.hpp>
#include <par/detail/stencils/tile_kernel.hpp>

PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

#if PAR_DETAIL_GPU_COMPILER
/// A kernel is left out if its neighbourhood has no hope of staying in registers.
template <class Closure>
PAR_FN constexpr stencil_shape stencil_shape_of(int kernel) {
  using T = typename Closure::from_type;
  constexpr int rank = Closure::rank, radius = Closure::radius, size = sizeof(T);
  constexpr int registers = size / (alignof(T) < 4 ? alignof(T) : 4);
  constexpr int most_registers = 200;
  if (kernel == plain_step) return {1};
  if (kernel == narrow_step || kernel == wide_step) {
    const int wide = size <= 2 && rank < 3 ? 8 : size < 8 || sizeof(typename Closure::to_type) % 2 != 0 ? 4 : 2;
    const int columns = kernel == narrow_step ? 1 : wide, rows = rank < 3 ? 1 : radius > 1 || size >= 8 ? 2 : 4;
    const int batch = rank == 1 ? 1 : (rank == 3 ? 1 : radius > 1 ? 2 : 4) * (columns == 1 ? 2 : 1);
    const int line = (columns + 2 * radius) * registers;
    const bool fits = (rank == 1 ? 4 : (2 * radius + 1) * (rank - 1) * (rank - 1)) * line <= 2 * most_registers;
    if (!fits || (kernel == narrow_step ? rank == 1 : size > 8)) return {};
    return {columns, rows, batch};
  }
  if (!Closure::repeats || radius == 0 || alignof(T) > 16) return {};
  if (kernel == shared_tiles) return {size <= 64 ? 1 : 0};
  if (rank == 3) {
    if (radius > 1 || registers > 2) return {};
    return {size > 4 && size % 2 == 0 ? 2 : 4, 4, kernel == deep_streaming ? 3 : 2, 8};
  }
  const int columns = size <= 2 ? 8 : size > 8 && size % 2 == 0 ? 2 : 4;
  int depth = size <= 2 ? 4 : 8;
  while (depth * 2 * radius * (columns + 2 * radius) * registers > most_registers) depth /= 2;
  if (kernel == shallow_streaming) depth /= 2;
  return {rank == 2 && radius <= columns && depth > 1 ? columns : 0, 1, depth};
}

template <class Closure>
__global__ void __launch_bounds__(largest_loop_block)
    plain_stencil([[maybe_unused]] const PAR_DETAIL_IN_PLACE gpu_box box,
                  [[maybe_unused]] const PAR_DETAIL_IN_PLACE stencil_pass pass,
                  [[maybe_unused]] const PAR_DETAIL_IN_PLACE Closure body) {
#if PAR_DETAIL_DEVICE_PASS
  // It has no teams, but an atomic in its body then takes shared memory, which is how the host knows of one.
  declare_wide_kernel<false, true>();
  wait_for_prior_kernel();
  std::uint32_t position = blockIdx.x * blockDim.x + threadIdx.x;
  if (position >= box.total) return;
  note_position(box, position);
  index_t at[3] = {};
#pragma unroll
  for (int axis = Closure::rank - 1; axis >= 0; --axis) {
    const std::uint32_t outer = axis > 0 ? box.axes[axis].by_count.divide(position) : 0;
    at[grid_axis(Closure::rank, axis)] = box.axes[axis].first + (position - outer * box.axes[axis].count);
    position = outer;
  }
  using T = typename Closure::to_type;
  const T value = body.value_at(pass, at);
  reinterpret_cast<T*>(pass.to)[offset_in(pass.to_stride, at[0], at[1], at[2])] = value;
  if constexpr (Closure::repeats) {
    if (pass.change == nullptr || (pass.rule == edge_rule::keep && Closure::is_near_a_border(pass, at))) return;
    change_meter<T> meter;
    meter.note(reinterpret_cast<const T*>(pass.from)[offset_in(pass.from_stride, at[0], at[1], at[2])], value);
    meter.publish(pass.change);
  }
#endif
}

template <class Closure, int Kernel, class Plan>
__global__ void __launch_bounds__(Kernel == shared_tiles  ? largest_tile_block
                                  : Kernel < shared_tiles ? largest_loop_block
                                                          : strip_lanes * stencil_shape_of<Closure>(Kernel).warps)
    fast_stencil(const PAR_DETAIL_IN_PLACE gpu_box /*box*/,
                 [[maybe_unused]] const PAR_DETAIL_IN_PLACE stencil_pass pass,
                 [[maybe_unused]] const PAR_DETAIL_IN_PLACE Plan plan,
                 [[maybe_unused]] const PAR_DETAIL_IN_PLACE Closure body) {
#if PAR_DETAIL_DEVICE_PASS
  declare_wide_kernel<false>();
  constexpr stencil_shape shape = stencil_shape_of<Closure>(Kernel);
  if constexpr (Kernel == shared_tiles) {
    run_tile(body, pass, plan);
  } else if constexpr (Kernel < shared_tiles) {
    wait_for_prior_kernel();
    run_step<Closure, shape.columns, shape.rows, shape.depth>(body, pass, plan);
  } else {
    wait_for_prior_kernel();
    register_streaming<Closure, shape.columns, shape.rows, shape.depth, shape.warps>(body, pass, plan).run();
  }
#endif
}

template <class Closure, int Kernel, class Plan>
void list_stencil_kernel(stencil_code& code) {
  // A checked build's bodies can all fail, which only the plain kernel reports.
  if constexpr (stencil_shape_of<Closure>(Kernel).columns > 0 && !checks_bounds) {
    code.shapes[Kernel] = stencil_shape_of<Closure>(Kernel);
    code.kernels[Kernel] = reinterpret_cast<const void*>(&fast_stencil<Closure, Kernel, Plan>);
  }
}
#endif

template <class Closure>
stencil_pass first_pass_of(const void* erased) {
  const Closure& arrays = *static_cast<const Closure*>(erased);
  stencil_pass pass{reference_of(arrays.from).data,
                    reference_of(arrays.to).data,
                    {1, 1, 1},
                    {},
                    {},
                    arrays.rule,
                    1,
                    reinterpret_cast<unsigned long long*>(reference_of(arrays.change).data)};
  for (int axis = 0; axis < Closure::rank; ++axis) {
    const int grid = grid_axis(Closure::rank, axis);
    pass.extent[grid] = arrays.from.extent(axis);
    pass.from_stride[grid] = arrays.from.stride(axis);
    pass.to_stride[grid] = arrays.to.stride(axis);
  }
  return pass;
}

inline namespace PAR_DETAIL_COMPILER {

template <class Closure>
PAR_DETAIL_PER_MODULE stencil_code compile_stencil() {
  static site memory;
  stencil_code code{};
  code.body = make_body_type<Closure, type_list<typename Closure::window_type>, 0>(memory);
  code.rank = Closure::rank;
  code.radius = Closure::radius;
  code.from_size = sizeof(typename Closure::from_type);
  code.to_size = sizeof(typename Closure::to_type);
  code.has_one_type = std::is_same_v<typename Closure::from_type, typename Closure::to_type>;
  code.first_pass = first_pass_of<Closure>;
  code.outside = [](const void* closure) -> const void* { return &static_cast<const Closure*>(closure)->outside; };
  if constexpr (Closure::runs_on_host) {
    code.run_box = host_stencil<Closure>::run_box;
    code.run_carefully = host_stencil<Closure>::run_carefully;
    code.store_watched = host_stencil<Closure>::store_watched;
    if constexpr (Closure::repeats) code.largest_change = host_stencil<Closure>::largest_change;
  }
#if PAR_DETAIL_GPU_COMPILER
  code.kernels[plain_step] = reinterpret_cast<const void*>(&plain_stencil<Closure>);
  list_stencil_kernel<Closure, narrow_step, step_plan>(code);
  list_stencil_kernel<Closure, wide_step, step_plan>(code);
  list_stencil_kernel<Closure, shared_tiles, tile_plan>(code);
  list_stencil_kernel<Closure, deep_streaming, strip_plan>(code);
  list_stencil_kernel<Closure, shallow_streaming, strip_plan>(code);
#endif
  return code;
}

}  // namespace PAR_DETAIL_COMPILER
}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
