// The host's end of a stream's fault log.
#pragma once

#include "device/queue.hpp"
#include "gpu/device.hpp"

#include <par/detail/device/fault.hpp>

#include <atomic>
#include <mutex>
#include <source_location>

namespace par::detail::gpu {

class fault_channel {
 public:
  /// Needs a device::scope.
  fault_channel(device& on, stream_handle stream);

  launch_tag tag(const std::source_location& where, std::uint64_t sequence) const;

  /// In device memory.
  stream_counters* counters() const { return counters_; }
  /// Device memory for the stream's one loop_state.
  std::byte* loop_room() const { return reinterpret_cast<std::byte*>(counters_ + 1); }

  /// Before a graph whose kernels can fail: any failure in it belongs to the work with that sequence.
  void begin_replay(std::uint64_t sequence) const;

  /// Logs the failures that the device has written down so far.
  void collect(queue& owner);

 private:
  fault_entry& next_entry() const { return log_->entries[collected_ % fault_log::entry_count]; }

  device& device_;
  stream_handle stream_;
  fault_log* log_ = nullptr;
  stream_counters* counters_ = nullptr;
  std::atomic<unsigned> collected_{0};
  std::mutex collecting_;
};

}  // namespace par::detail::gpu
