// Lets code anywhere inside a body report a failure with the index that it was running.
#pragma once

#include <par/config.hpp>
#include <par/detail/gpu/fault.hpp>
#include <par/detail/gpu/shapes.hpp>
#include <par/detail/gpu/vendor.hpp>

#include <cstdint>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

// Kernels write these two, and only a failure reads them. A loop leaves them alone unless its body can fail.
__device__ PAR_DETAIL_INLINE const gpu_box*& running_box() {
  __shared__ const gpu_box* box;
  return box;
}

__device__ PAR_DETAIL_INLINE std::uint32_t& running_position() {
  __shared__ std::uint32_t positions[largest_loop_block];
  return positions[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}

/// Keeps the end of a long text, which for a path is the part that matters.
__device__ inline void copy_text(char* to, const char* from) {
  int length = 0;
  while (from[length] != '\0') ++length;
  const int first = length < fault_record::longest_text ? 0 : length - fault_record::longest_text + 1;
  for (int at = first; at <= length; ++at) to[at - first] = from[at];
}

/// The record, with the launch and the index filled in, for the first thread that asks. Null for the others.
__device__ inline fault_record* claim_fault() {
  // A kernel that can get here has this much more shared memory, which is how the host knows.
  [[maybe_unused]] __shared__ volatile char marker[failure_marker_bytes];
  marker[threadIdx.x % failure_marker_bytes] = 0;

  const gpu_box& box = *running_box();
  if (atomicExch(box.tag.claimed, 1U) != 0) return nullptr;
  fault_record* record = box.tag.record;
  record->launch = box.tag;
  record->rank = box.rank;
  const auto as_xyz = [](auto of) {
    return xyz<int>{static_cast<int>(of.x), static_cast<int>(of.y), static_cast<int>(of.z)};
  };
  record->thread = {as_xyz(threadIdx), as_xyz(blockIdx), as_xyz(blockDim), as_xyz(gridDim)};
  record->bounds.rank = 0;
  std::uint32_t rest = box.rank > 0 ? running_position() : 0;
#pragma unroll 1
  for (int axis = box.rank - 1; axis >= 0; --axis) {
    const box_axis& along = box.axes[axis];
    record->index[axis] = along.first + rest % along.count * along.step;
    rest /= along.count;
  }
  return record;
}

__device__ inline void publish_fault(fault_record& record) {
  __threadfence_system();
  record.complete = 1;
}

__device__ PAR_DETAIL_OUT_OF_LINE inline void report_assertion(const char* condition, const char* text,
                                                               const char* file, int line) {
  fault_record* record = claim_fault();
  if (record == nullptr) return;
  copy_text(record->condition, condition);
  copy_text(record->text, text);
  copy_text(record->file, file);
  record->line = line;
  publish_fault(*record);
}

/// `Axes` is a per_axis. It goes by value, so that a check that passes keeps it in registers.
template <class Axes>
__device__ PAR_DETAIL_OUT_OF_LINE void report_bounds(const void* array, Axes extent, int axis, index_t index) {
  fault_record* record = claim_fault();
  if (record == nullptr) return;
  constexpr int rank = sizeof(Axes) / sizeof(index_t);
  record->bounds = {array, is_shared_address(array), rank, axis, index, {}};
  for (int each = 0; each < rank; ++each) record->bounds.extent[each] = extent.on[each];
  publish_fault(*record);
}

}  // namespace par::detail
#endif
