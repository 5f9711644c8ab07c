// The segments of one list that grows, in the host's memory or a GPU's.
#pragma once

#include "device/backend.hpp"

#include <par/detail/launch/growth.hpp>

#include <exception>
#include <mutex>
#include <source_location>

namespace par::detail {

/// Its own table of addresses is the one that bodies on the host use.
class segment_store : public list_segments, immovable {
 public:
  /// `noun` names the list in the error.
  segment_store(backend& on, std::size_t item_size, const char* noun, const std::source_location& where);
  /// No queued work may use the segments any more.
  ~segment_store();

  /// Makes the segment if it is missing. Returns its address, or `refused`.
  unsigned long long take(int segment) noexcept;
  std::size_t bytes_of(int segment) const { return item_size_ << segment; }
  /// Null if it does not exist.
  std::byte* address_of(int segment) const {
    return addresses[segment] > refused ? reinterpret_cast<std::byte*>(addresses[segment]) : nullptr;
  }
  /// The highest that exists, or -1.
  int last_segment() const;

  /// A GPU's thread has stopped waiting for a segment.
  void note_timeout() { has_timed_out_ = true; }
  /// Null unless items have been lost.
  std::exception_ptr failure() const;

  /// For the next launch's bodies. A GPU sets them.
  list_segments* table = this;
  segment_requests* requests = nullptr;

 private:
  backend& on_;
  std::size_t item_size_, taken_ = 0;
  /// A device's memory limit. Finding it out may allocate, which the simulator would blame on a running body.
  std::size_t limit_;
  const char* noun_;
  std::source_location where_;
  std::mutex mutex_;
  /// The lowest that was refused, or 0.
  index_t refused_place_ = 0;
  bool has_timed_out_ = false;
};

}  // namespace par::detail
