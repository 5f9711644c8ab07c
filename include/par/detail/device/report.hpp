// Lets code anywhere inside a body report a failure with the index that it was running.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/device/vendor.hpp>

#include <cstdint>
#include <cstdio>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

__device__ PAR_DETAIL_INLINE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ PAR_DETAIL_INLINE unsigned thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/// Shared memory starts with what earlier kernels left there, so the box counts only beside this launch's seal.
struct sealed_box {
  const gpu_box* box;
  std::uint64_t seal;
};

__device__ PAR_DETAIL_INLINE std::uint64_t seal_of_launch() { return launch_identity() ^ 0x9e3779b97f4a7c15; }

// Kernels write these two, and only a failure reads them. A loop leaves them alone unless its body can fail.
__device__ PAR_DETAIL_INLINE sealed_box& running_box() {
  __shared__ sealed_box running;
  return running;
}

__device__ PAR_DETAIL_INLINE std::uint32_t& running_position() {
  __shared__ std::uint32_t positions[largest_loop_block];
  // A larger block is one team, whose threads have the same position.
  return positions[thread_in_block() % largest_loop_block];
}

/// `box` starts the kernel's parameters.
__device__ PAR_DETAIL_INLINE void note_box(const gpu_box& box) {
  running_box() = {first_parameter(box), seal_of_launch()};
}

/// Lets a failure name its index.
__device__ PAR_DETAIL_INLINE void note_position(const gpu_box& box, std::uint32_t position) {
  if (!box.can_fail) return;
  note_box(box);
  running_position() = position;
}

/// False in a kernel that Thrust or the program itself launched.
__device__ PAR_DETAIL_INLINE bool in_own_kernel() { return running_box().seal == seal_of_launch(); }

/// Where such a kernel reports. with_thrust sets it.
[[maybe_unused]] static __device__ launch_tag tag_of_foreign_kernels;

/// After a failure has been reported. Blocks of a foreign kernel may wait for each other, so its threads go on.
__device__ PAR_DETAIL_INLINE void end_own_thread() {
  if (in_own_kernel()) end_thread();
}

/// What a thread that goes on gets in place of an element that is out of bounds.
template <class T>
__device__ T& spare_element() {
  alignas(T) static char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

/// Keeps the end of a long text, which for a path is the part that matters.
__device__ inline void copy_text(char* to, const char* from) {
  int length = 0;
  while (from[length] != '\0') ++length;
  const int first = length < fault_record::longest_text ? 0 : length - fault_record::longest_text + 1;
  for (int at = first; at <= length; ++at) to[at - first] = from[at];
}

__device__ inline void publish_entry(fault_entry& entry, int state) {
  __threadfence_system();
  entry.state = state;
}

/// Logs that the launch has failed. Gives a record to the first of its threads that asks, if one is free.
__device__ inline fault_record* claim_record(const launch_tag& tag, int rank) {
  if (atomicExch(&tag.counters->last_failed, tag.sequence) == tag.sequence) return nullptr;
  const unsigned number = atomicAdd(&tag.counters->failures, 1U);
  fault_entry& entry = tag.log->entries[number % fault_log::entry_count];
  entry.file = tag.file;
  entry.sequence = tag.sequence == launch_tag::in_replay ? tag.counters->replay_sequence : tag.sequence;
  entry.line = tag.line;
  entry.thread = tag.thread;
  fault_record* const record = &tag.log->records[number % fault_log::record_count];
  if (record->entry != nullptr) return publish_entry(entry, fault_entry::without_record), nullptr;
  record->entry = &entry;
  record->rank = rank;
  const auto as_xyz = [](const auto& of) {
    return xyz<int>{static_cast<int>(of.x), static_cast<int>(of.y), static_cast<int>(of.z)};
  };
  record->thread = {as_xyz(threadIdx), as_xyz(blockIdx), as_xyz(blockDim), as_xyz(gridDim)};
  record->bounds.rank = 0;
  return record;
}

/// The same from anywhere inside a body, with the running index filled in.
__device__ inline fault_record* claim_fault() {
  // A kernel that can get here has this much more shared memory, which is how the host knows.
  [[maybe_unused]] __shared__ volatile char marker[failure_marker_bytes];
  marker[threadIdx.x % failure_marker_bytes] = 0;

  const gpu_box* const box = in_own_kernel() ? running_box().box : nullptr;
  const launch_tag& tag = box != nullptr ? box->tag : tag_of_foreign_kernels;
  if (tag.counters == nullptr) {
#if !PAR_DETAIL_AMD
    std::printf("par: a check failed in a kernel that par did not launch\n");
#endif
    return nullptr;
  }
  const int rank = box != nullptr ? box->rank : rank_of_algorithm;
  fault_record* const record = claim_record(tag, rank);
  if (record == nullptr) return nullptr;
  std::uint32_t rest = rank > 0 ? running_position() : 0;
#pragma unroll 1
  for (int axis = rank - 1; axis >= 0; --axis) {
    const box_axis& along = box->axes[axis];
    record->index[axis] = along.first + rest % along.count * along.step;
    rest /= along.count;
  }
  return record;
}

__device__ inline void publish_fault(fault_record& record) { publish_entry(*record.entry, fault_entry::with_record); }

__device__ inline void describe_assertion(fault_record* record, const char* condition, const char* text,
                                          const char* file, int line) {
  if (record == nullptr) return;
  copy_text(record->condition, condition);
  copy_text(record->text, text);
  copy_text(record->file, file);
  record->line = line;
  publish_fault(*record);
}

__device__ PAR_DETAIL_OUT_OF_LINE inline void report_assertion(const char* condition, const char* text,
                                                               const char* file, int line) {
  describe_assertion(claim_fault(), condition, text, file, line);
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
