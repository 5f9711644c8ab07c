// The host's end of a stream's fault record.
#pragma once

#include "device/queue.hpp"
#include "gpu/device.hpp"

#include <par/detail/device/fault.hpp>

#include <mutex>
#include <source_location>

namespace par::detail::gpu {

class fault_channel {
 public:
  /// Needs a device::scope.
  fault_channel(device& on, stream_handle stream);

  launch_tag tag(const std::source_location& where, std::uint64_t sequence) const;

  /// Device memory for the stream's one loop_state, which lies after the words of its tags.
  std::byte* loop_room() const { return reinterpret_cast<std::byte*>(claimed_) + launch_tag::device_bytes; }

  bool has_news() const { return record_->complete != 0; }
  /// Logs the record if a thread has filled it in, and opens it again. `unfinished` is the first work of `owner`
  /// that is not known to be done.
  void collect(queue& owner, std::uint64_t unfinished);

 private:
  device& device_;
  stream_handle stream_;
  fault_record* record_ = nullptr;
  unsigned* claimed_ = nullptr;
  std::mutex collecting_;
};

}  // namespace par::detail::gpu
