// Host memory for values whose type has been erased.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/refuse.hpp>

#include <cstddef>
#include <memory>
#include <new>

namespace par::detail {

/// Uninitialised, and aligned for any element. It shares no cache line with other memory.
class aligned_room {
 public:
  aligned_room() = default;
  aligned_room(index_t count, std::size_t size) : size_(size) {
    const std::size_t bytes = static_cast<std::size_t>(count) * size;
    std::size_t room = bytes + 2 * alignment;
    memory_.reset(new (std::nothrow) std::byte[room]);
    if (!memory_) refuse_host_memory(bytes);
    void* start = memory_.get();
    start_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
  }

  std::byte* at(index_t position) const { return start_ + static_cast<std::size_t>(position) * size_; }

 private:
  static constexpr std::size_t alignment = 256;

  std::size_t size_ = 0;
  std::unique_ptr<std::byte[]> memory_;
  std::byte* start_ = nullptr;
};

}  // namespace par::detail
