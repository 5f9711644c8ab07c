// Answers the kernels that ask the host for segments of their lists.
#pragma once

#include "gpu/driver.hpp"
#include "launch/segment_store.hpp"

#include <mutex>
#include <span>
#include <vector>

namespace par::detail::gpu {

class device;
class stream_queue;

/// A GPU's memory for kernels that are running. Its members need a device::scope, and the device's `growth_mutex`.
class growth_memory : immovable {
 public:
  static constexpr std::size_t most_lists = 32;

  explicit growth_memory(device& on);

  /// Null if there is no room.
  std::byte* allocate(std::size_t bytes) noexcept;
  void free(std::span<std::byte* const> blocks) noexcept;

  /// In mapped memory, for `most_lists`.
  segment_requests* const requests;

 private:
  device& device_;
  /// No other stream has used this pool's memory, so an allocation there waits for no kernel.
  pool_handle pool_ = nullptr;
  stream_handle stream_ = nullptr;
};

/// One launch at a time on each GPU has lists that grow.
class segment_server : immovable {
 public:
  explicit segment_server(stream_queue& on) : on_(on) {}
  /// A kernel may be waiting even though its launch has thrown.
  ~segment_server() { finish(); }

  /// Before the launch: gives the store its requests, and a table on the device.
  void add(segment_store& store, list_segments* table);
  /// Returns once the stream is idle, or at once if there is no list. The stores then know of any failure.
  void serve();
  /// The same, but it returns the stream's error.
  status finish() noexcept;

 private:
  stream_queue& on_;
  std::unique_lock<std::mutex> alone_;
  std::vector<segment_store*> stores_;
};

}  // namespace par::detail::gpu
