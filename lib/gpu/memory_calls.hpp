// The driver calls for managed memory, for host memory used in place, and for copies of rows.
#pragma once

#include "core/row_layout.hpp"
#include "gpu/driver.hpp"

#include <cstddef>

namespace par::detail::gpu {

/// Each is optional, and null where the driver lacks it.
struct memory_calls {
  memory_calls(const driver& api, const device_facts& about);

  /// Returns `result`. HIP keeps a thread's last error, where the program would find one that par has dealt with.
  status settled(status result) const;

  /// False if the driver has no call for it.
  bool can_copy(const row_layout& rows) const;
  /// Both sides have the same pitch.
  status copy(void* to, const void* from, const row_layout& rows, stream_handle stream) const;

  // Numbers that mean the same to both vendors.
  static constexpr unsigned attached_to_every_stream = 1;
  static constexpr int advise_accessed_by = 5, the_host = -1;

  status (*allocate_managed)(void** block, std::size_t bytes, unsigned flags) = nullptr;
  status (*prefetch)(const void* block, std::size_t bytes, int ordinal, stream_handle) = nullptr;
  status (*advise)(const void* block, std::size_t bytes, int advice, int ordinal) = nullptr;
  status (*register_host)(void* start, std::size_t bytes, unsigned flags) = nullptr;
  status (*unregister_host)(void* start) = nullptr;
  status (*address_on_device)(void** address, void* start, unsigned flags) = nullptr;

 private:
  struct cuda_rectangle;
  status (*take_last_error_)() = nullptr;
  status (*cuda_copy_)(const cuda_rectangle*, stream_handle) = nullptr;
  status (*hip_copy_)(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                      std::size_t rows, int direction, stream_handle) = nullptr;
};

/// Adds how the device's memory relates to the host's.
device_facts with_memory_facts(device_facts facts, const driver& api, int ordinal);

}  // namespace par::detail::gpu
