// A stage is the state that an argument has in each running thread: a private copy of a table, a buffer of items, or
// scratch. Every kind of work opens its closure's stages before the first index, and closes them after the last.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/mode.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/wide.hpp>
#include <par/detail/launch/passing.hpp>

#include <cstdint>
#include <source_location>
#include <type_traits>

namespace par::detail {

class control;
class growth;

/// A member of each staged argument. The library fills it in, in the bound closure, just before the work runs.
struct stage_memory {
  /// On the host: an array with a buffer for each lane of the pool. On a GPU: the private memory of the launch's first
  /// thread, until the stage's `open` replaces it in the thread's own closure. Null if the launch gave nothing.
  void* start = nullptr;
  /// The stage's part of a GPU block's dynamic shared memory.
  std::uint32_t shared_offset = 0, shared_bytes = 0;

  /// The running host thread's buffer. It is looked up at each use, since a team's inner loops change threads.
  PAR_FN PAR_DETAIL_INLINE std::byte* host_buffer() const {
#if PAR_DETAIL_DEVICE_PASS
    return nullptr;
#else
    return static_cast<std::byte* const*>(start)[running_lane()];
#endif
  }
};

struct stage_request {
  stage_memory* memory = nullptr;

  /// Memory that each thread, or each team, must have on every device. It starts without values.
  std::size_t private_bytes = 0;
  /// Where the simulator puts the object that checks the uses of that memory.
  control** watcher = nullptr;
  /// For an argument that grows: makes the object that guides one call, with `new`.
  growth* (*start_growth)(const void* argument, const std::source_location& where) = nullptr;
  /// The stack that each GPU thread must have.
  std::size_t stack_bytes = 0;
  /// It must have its lower limit of a GPU's shared memory, and at offset 0.
  bool starts_shared = false;
  /// Opening and closing it take no time, so it gives a kernel no reason for fewer blocks.
  bool is_light = false;

  // The rest is only for speed, so a launch may leave it out.

  /// A CPU thread's buffer, which starts as zeros.
  std::size_t host_bytes = 0;
  /// A GPU block's shared memory: `shared_bytes_each` for each of its threads, within the limits. Private memory lies
  /// there if it all fits. Any other stage gets none without a lower limit; but a wide kernel may rely on having some.
  std::size_t shared_bytes_each = 0, least_shared_bytes_each = 0, least_shared_bytes = 0, most_shared_bytes = SIZE_MAX;
  /// What it can still use for each thread, where it does not get its lower limit.
  std::size_t fallback_shared_bytes_each = 0;
  /// The items that closing a buffer goes through. A thread with far fewer indices than that gets no buffer.
  index_t items = 1;
  /// Hands on the items from `begin` up to `end` of `count` CPU buffers, after the loop.
  void (*close_on_host)(const void* argument, std::byte* const* buffers, int count, index_t begin,
                        index_t end) = nullptr;
  const void* argument = nullptr;
};

[[noreturn]] void refuse_scratch_count(index_t count, std::size_t element_size);

/// What a GPU thread tells its stages.
enum class stage_event : std::uint8_t {
  /// A run of indices begins, and the lanes of a warp are likely to be together. See begins_run.
  run_begins,
  /// Between a team's inner loops every member runs the body, and only the first one's additions and items count.
  muted,
  unmuted
};

/// A wide kernel unrolls aligned runs of this many indices. Only between runs should a stage branch, since the loads
/// of one run are in flight together unless a branch lies between them.
inline constexpr int unrolled_run = 4;

/// For a body's leading parameters. In a wide kernel the compiler knows the answer. It affects only speed.
template <class... Leading>
PAR_FN PAR_DETAIL_INLINE bool begins_run([[maybe_unused]] const Leading&... leading) {
#if PAR_DETAIL_DEVICE_PASS
  if constexpr ((std::is_integral_v<Leading> && ...)) {
    const index_t indices[] = {static_cast<index_t>(leading)...};
    return !in_wide_kernel() || (indices[sizeof...(Leading) - 1] & (unrolled_run - 1)) == 0;
  }
#endif
  return true;
}

/// Lets a team reach its thread's stages, whose types it does not know. Once the kernel is inlined, the call is direct.
struct stage_channel {
  void (*deliver)(const void* closure, stage_event event) = nullptr;
  const void* closure = nullptr;

  PAR_FN PAR_DETAIL_INLINE void notify(stage_event event) const {
    if (PAR_DETAIL_DEVICE_PASS && deliver != nullptr) deliver(closure, event);
  }
};

/// A stage derives from this class, and hides the members that it needs. It also has
/// `static stage_request request(Argument&)`. Each GPU thread has an object of it; the host uses only the statics.
struct basic_stage {
  /// What the body gets for one index. `leading` are the body's parameters before its arguments.
  template <class Argument, class... Leading>
  PAR_FN PAR_DETAIL_INLINE static const Argument& begin_index(const Argument& argument, const Leading&... /*leading*/) {
    return argument;
  }

#if PAR_DETAIL_GPU_COMPILER
  template <class Argument>
  __device__ PAR_DETAIL_INLINE static void notify(const Argument& /*own*/, stage_event /*event*/) {}

  /// `own` is in the thread's copy of the closure. `owner` counts the launch's threads, or its teams. A barrier
  /// follows.
  template <class Argument>
  __device__ PAR_DETAIL_INLINE void open(Argument& /*own*/, unsigned /*owner*/) {}
  /// Every thread of the block calls it, so it may have barriers.
  __device__ PAR_DETAIL_INLINE void close(const gpu_box& /*box*/) {}
#endif
};

template <class Argument>
concept staged = requires { typename passing<Argument>::stage; };

template <class Argument>
struct stage_type : std::type_identity<basic_stage> {};
template <staged Argument>
struct stage_type<Argument> : std::type_identity<typename passing<Argument>::stage> {};
template <class Argument>
using stage_of = typename stage_type<Argument>::type;

/// Whether the stage gives each index memory of its own.
template <class Argument>
concept is_scratch = stage_of<Argument>::has_private_memory;

/// The body does not receive such an argument. What its stage's `begin_index` gives lives while the body runs.
template <class Argument>
concept hidden_argument = stage_of<Argument>::is_hidden;

/// See growth.hpp.
template <class Argument>
concept growing_argument = stage_of<Argument>::grows;

template <class Closure>
concept has_stages = Closure::stage_count > 0;

#if PAR_DETAIL_GPU_COMPILER
/// What lies `offset` bytes into the block's dynamic shared memory.
template <class T>
__device__ PAR_DETAIL_INLINE T* shared_at(std::uint32_t offset) {
  alignas(16) extern __shared__ unsigned char stage_bytes[];
  return reinterpret_cast<T*>(stage_bytes + offset);
}

/// One GPU thread's stages. Every thread of the block calls `open` once, and then calls the body through the closure
/// that it returns. That closure points into this object, so the two have to be separate variables to stay in
/// registers. The destructor closes the stages, so the scope must have one exit: a warp whose lanes wait in two copies
/// of its barrier hangs. Without stages, all of this compiles to nothing.
template <class Closure>
struct stage_scope {
  __device__ PAR_DETAIL_INLINE explicit stage_scope(const gpu_box& /*box*/) {}
  __device__ PAR_DETAIL_INLINE const Closure& open(const Closure& shared, unsigned /*owner*/ = 0) { return shared; }
  __device__ PAR_DETAIL_INLINE static stage_channel channel_to(const Closure& /*own*/) { return {}; }
};

template <has_stages Closure>
struct stage_scope<Closure> : immovable {
  __device__ PAR_DETAIL_INLINE explicit stage_scope(const gpu_box& box) : box_(box) {}
  __device__ PAR_DETAIL_INLINE ~stage_scope() { stages_.close(box_); }

  __device__ PAR_DETAIL_INLINE Closure open(const Closure& shared,
                                            unsigned owner = blockIdx.x * threads_in_block() + thread_in_block()) {
    Closure own = shared;
    stages_.open(own, owner);
    __syncthreads();
    return own;
  }
  __device__ PAR_DETAIL_INLINE static stage_channel channel_to(const Closure& own) { return {deliver, &own}; }

 private:
  __device__ PAR_DETAIL_INLINE static void deliver(const void* own, stage_event event) {
    static_cast<const Closure*>(own)->notify_stages(event);
  }

  const gpu_box& box_;
  typename Closure::gpu_stages stages_;
};

/// Opening and closing stages takes time, so their kernels get only the blocks that can run at once. This moves such
/// a block on to the next one of the whole grid that it stands in for, and is false after the last.
template <class Closure>
__device__ PAR_DETAIL_INLINE bool next_block(std::uint32_t& block, const gpu_box& box) {
  return has_stages<Closure> && (block += gridDim.x) < box.blocks;
}
#endif

}  // namespace par::detail
