// How a GPU thread tells the host that it failed. The host and the device both read this.
#pragma once

#include <par/config.hpp>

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
};

struct fault_record {
  static constexpr int longest_text = 256;

  launch_tag launch;
  int rank;
  index_t index[max_rank];
  char condition[longest_text], text[longest_text], file[longest_text];
  int line;
  /// Set last.
  volatile int complete;
};

}  // namespace par::detail
