// What work needs to start kernels: on a stream, or into a graph that is being captured.
#pragma once

#include "gpu/device.hpp"
#include "gpu/segment_server.hpp"

#include <par/detail/device/fault.hpp>

#include <source_location>

namespace par::detail::gpu {

class stream_queue;

/// It exists only inside a device::scope.
class launcher {
 public:
  /// `stream` is the queue's own, or one that captures a graph for it.
  launcher(stream_queue& owner, stream_handle stream);

  launch_tag tag(const std::source_location& where, bool can_fail) const;

  stream_queue& owner;
  gpu::device& device;
  const stream_handle stream;
  const bool capturing;
  segment_server server;
  /// Known only inside a graph. Any other kernel may have read-only loads, which a compiler is free to move ahead of
  /// the wait, so it must not start while the one before it still writes.
  bool small_loop_follows = false;
  /// Some kernel of the graph has a check.
  mutable bool has_captured_check = false;
};

/// Binds the closure, and marks the handles that are not regular.
const std::byte* bind_for_gpu(binding& closure);

}  // namespace par::detail::gpu
