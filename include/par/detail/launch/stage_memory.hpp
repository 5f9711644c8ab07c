// The memory that a stage asks for, and the memory that a launch gives it. stage.hpp says what a stage is.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/mode.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

class control;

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

  // The rest is only for speed, so a launch may leave it out.

  /// A CPU thread's buffer, which starts as zeros.
  std::size_t host_bytes = 0;
  /// A GPU block's shared memory: `shared_bytes_each` for each of its threads, within the limits. Private memory lies
  /// there if it all fits. Any other stage gets none without a lower limit; but a wide kernel may rely on having some.
  std::size_t shared_bytes_each = 0, least_shared_bytes_each = 0, least_shared_bytes = 0, most_shared_bytes = SIZE_MAX;
  /// The items that closing a buffer goes through. A thread with far fewer indices than that gets no buffer.
  index_t items = 1;
  /// Hands on the items from `begin` up to `end` of `count` CPU buffers, after the loop.
  void (*close_on_host)(const void* argument, std::byte* const* buffers, int count, index_t begin,
                        index_t end) = nullptr;
  const void* argument = nullptr;
};

[[noreturn]] void refuse_scratch_count(index_t count, std::size_t element_size);

}  // namespace par::detail
