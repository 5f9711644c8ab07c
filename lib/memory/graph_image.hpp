// The bytes of a graph of objects on one device, and the host's copy of them.
#pragma once

#include "memory/allocation.hpp"

#include <par/detail/memory/graph_checksum.hpp>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

namespace par::detail {

/// It has two zones. Objects and vectors of pointers lie in the *fixed* one, which bodies only read and whose checksums
/// show that. Other elements lie in the *writable* one. The device's block never moves, since it holds its own
/// addresses.
class graph_image : immovable {
 public:
  /// A place is an offset in the fixed zone, or one in the writable zone plus this.
  static constexpr std::size_t writable_zone = std::size_t{1} << 62;
  /// Places and sizes are multiples of it.
  static constexpr std::size_t unit = 16;

  /// The places at which the two zones' used parts end.
  struct ends {
    std::size_t fixed = 0, writable = writable_zone;
  };

  /// It starts as zeros, and has room to grow.
  graph_image(device_queue& on, ends needed);

  bool has_room_for(ends needed) const {
    return needed.fixed <= fixed_room_ && offset_of(needed.writable) <= memory_->bytes();
  }
  std::byte* on_host(std::size_t place) const { return host_.get() + offset_of(place); }
  std::byte* on_device(std::size_t place) const { return device_ + offset_of(place); }
  allocation& memory() const { return *memory_; }
  checked_chunks checked(ends used) const;

  void note_change(std::size_t place, std::size_t bytes);
  /// Sends what has changed.
  void send();

  /// A loop may have written the writable zone.
  void note_loop() { ++loops_; }
  /// Gets what loops have written there.
  void fetch(std::size_t place, std::size_t bytes);

 private:
  struct span {
    std::size_t begin, end;
  };
  struct freeing {
    void operator()(std::byte* block) const { std::free(block); }  // NOLINT(cppcoreguidelines-no-malloc)
  };

  std::size_t offset_of(std::size_t place) const {
    return place < writable_zone ? place : place - writable_zone + writable_start_;
  }
  /// Spans that lie within `gap` bytes of each other go in one copy.
  void send(std::vector<span>& changes, std::size_t gap);
  void renew_checksums(std::size_t first_chunk, std::size_t last_chunk);

  /// The checksums lie between the zones.
  std::size_t fixed_room_, writable_start_;
  allocation_ptr memory_;
  std::unique_ptr<std::byte, freeing> host_;
  std::byte* device_;
  std::vector<span> fixed_changes_, writable_changes_;
  /// For each window of the writable zone: the count of loops when it was last fetched.
  std::vector<std::uint64_t> fetched_at_;
  std::uint64_t loops_ = 0;
};

/// Whether every chunk has its checksum. For memory that the host can read.
bool is_intact(const checked_chunks& chunks);

}  // namespace par::detail
