// Device memory that a stream's kernels use while they run, and that holds nothing between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <source_location>
#include <vector>

namespace par::detail::gpu {

class launcher;
class stream_queue;

class workspace {
 public:
  /// It starts with this many bytes of zeros, which each user leaves as it found them.
  static constexpr std::size_t zeroed_bytes = 256;

  /// Room for `bytes` after the zeros, until the next call. Needs the lock, as all members do.
  std::byte* reserve(launcher& on, std::size_t bytes, const std::source_location& where);
  /// Gives back a large block.
  void trim(stream_queue& owner);
  /// Changes with the address, which a graph has frozen.
  std::uint64_t generation() const { return generation_; }

  /// Held while work is queued, so that two threads' kernels do not take turns in it.
  std::recursive_mutex lock;

 private:
  void free_retired(stream_queue& owner);

  std::byte* block_ = nullptr;
  std::size_t bytes_ = 0;
  std::uint64_t generation_ = 0;
  /// A graph that is being captured may still use them, once.
  std::vector<std::byte*> retired_;
};

}  // namespace par::detail::gpu
