// Copies between ordinary host memory and a GPU. The driver does that on one thread, which is slower than the
// link, and pinning a whole array costs more than copying it. So threads fill pinned slabs.
#pragma once

#include "gpu/driver.hpp"

#include <array>
#include <cstddef>
#include <mutex>
#include <vector>

namespace par::detail::gpu {

class device;

class staging {
 public:
  explicit staging(device& owner) : device_(owner) {}

  /// Returns once `from` may change.
  void upload(std::byte* to, const std::byte* from, std::size_t bytes, stream_handle stream);
  /// Returns once `to` holds the bytes.
  void download(std::byte* to, const std::byte* from, std::size_t bytes, stream_handle stream);

 private:
  struct slab {
    std::byte* memory = nullptr;
    /// Recorded after the last copy that used the memory.
    event_handle free = nullptr;
  };

  /// One thread's pair: it works on one slab while the link works on the other.
  using lane = std::array<slab, 2>;

  struct transfer {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes;
    stream_handle stream;
    bool is_upload;
  };

  /// False if the transfer is better left to the driver.
  bool run_in_lanes(const transfer& job);
  void add_lanes(std::size_t count);
  void upload_part(lane& slabs, const transfer& part);
  void download_part(lane& slabs, const transfer& part);

  device& device_;
  std::mutex mutex_;
  std::vector<lane> lanes_;
};

}  // namespace par::detail::gpu
