// How a GPU thread tells the host that it failed. The host and the device both read this.
//
// The thread adds an entry to its stream's log in mapped memory, fills it in and exits. It does not trap, so the device
// lives on. Only kernels that can fail note their position, and the host tells them by their shared memory size.
#pragma once

#include <par/config.hpp>
#include <par/detail/base/thread_place.hpp>

#include <cstdint>

namespace par::detail {

struct fault_log;

/// A stream's words in device memory, where atomics are reliable.
struct stream_counters {
  /// The sequence in the tag of the latest launch that failed.
  unsigned long long last_failed;
  /// The sequence of the running replay, which a graph's frozen tags cannot hold.
  std::uint64_t replay_sequence;
  /// The launches that have failed, and the blocks that have reached a grid barrier.
  unsigned failures, arrivals;
  /// What an atomic between a region's inner loops gave.
  std::uint64_t atomic_result;
};

/// Says which launch a thread belongs to, so that the host keeps nothing for each launch.
struct launch_tag {
  fault_log* log;  // in mapped host memory
  stream_counters* counters;
  const char* file;  // a host address
  std::uint64_t sequence;
  std::uint32_t line, thread;

  /// The sequence of every launch in a graph.
  static constexpr std::uint64_t in_replay = UINT64_MAX;

  PAR_FN bool has_failed() const {
    return *static_cast<const volatile unsigned long long*>(&counters->last_failed) == sequence;
  }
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

/// A launch that failed.
struct fault_entry {
  enum : int { vacant, without_record, with_record };

  const char* file;
  std::uint64_t sequence;
  std::uint32_t line, thread;
  /// Set last by the device, and cleared by the host.
  volatile int state;
};

/// What went wrong in it.
struct fault_record {
  static constexpr int longest_text = 256;

  /// Null while the record is free.
  fault_entry* volatile entry;
  int rank;
  index_t index[max_rank];
  thread_place thread;
  bounds_fault bounds;
  char condition[longest_text], text[longest_text], file[longest_text];
  int line;
};

/// Two ring buffers. The host empties them before each launch that can fail, and there are more entries than a driver
/// queues launches, so none is lost. Records are large, so a failure may find its own in use.
struct fault_log {
  static constexpr unsigned entry_count = 2048, record_count = 16;

  fault_entry entries[entry_count];
  fault_record records[record_count];
};

}  // namespace par::detail
