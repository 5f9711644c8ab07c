// How a GPU thread tells the host that it failed. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/thread_place.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

struct fault_record;

/// Says which launch a thread belongs to, so that the host keeps nothing for each launch.
struct launch_tag {
  fault_record* record;  // in mapped host memory
  unsigned* claimed;     // in device memory, where atomics are reliable
  const char* file;      // a host address
  std::uint64_t sequence;
  std::uint32_t line, thread;

  /// The stream's other word in device memory, which counts the blocks at a grid barrier.
  PAR_FN unsigned* arrivals() const { return claimed + 1; }
  static constexpr std::size_t device_bytes = 2 * sizeof(unsigned);
};

/// In place of a loop's rank: the failure has a thread and a block, and no index.
inline constexpr int rank_of_kernel = -1;
/// Likewise: the failure has only a place in the source.
inline constexpr int rank_of_algorithm = -2;

/// An index that PAR_CHECKED found out of bounds.
struct bounds_fault {
  /// The handle's first element.
  const void* array;
  bool in_shared_memory;
  /// 0 for a failure of another kind.
  int rank;
  int axis;
  index_t index, extent[max_rank];
};

struct fault_record {
  static constexpr int longest_text = 256;

  launch_tag launch;
  int rank;
  index_t index[max_rank];
  thread_place thread;
  bounds_fault bounds;
  char condition[longest_text], text[longest_text], file[longest_text];
  int line;
  /// Set last.
  volatile int complete;
};

}  // namespace par::detail
