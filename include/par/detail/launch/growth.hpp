// How an argument grows during a loop.
//
// An index that has started cannot be run again, and may add any number of items. So a list that grows keeps its items
// where they are, and adds segments of doubling size: a GPU's thread asks the host for one, and waits. That is slow, so
// the argument also makes room beforehand, and may have the loop run in pieces to learn how much it needs.
#pragma once

#include <par/config.hpp>
#include <par/detail/memory/storage.hpp>

#include <cstddef>
#include <vector>

namespace par::detail {

/// Segment `k` holds the places from 2^k up to 2^(k + 1). It starts as zeros, and lies beside the items.
struct list_segments {
  static constexpr int most = 48;
  /// In place of an address.
  static constexpr unsigned long long refused = 1;

  unsigned long long addresses[most];
  /// On a GPU, one thread at a time talks to the host.
  unsigned is_asking;
};

/// The way to the host, in mapped memory. It starts as zeros.
struct segment_requests {
  unsigned long long asked[list_segments::most], answers[list_segments::most];
  /// A thread has stopped waiting for an answer.
  unsigned long long has_timed_out;
};

/// For the host's lists.
void add_segment(list_segments& list, int number) noexcept;

struct growing_list {
  /// The array that is its first block. After a piece, the library replaces that array's memory by a block with the
  /// segments' items too, each at its own place.
  reference items;
  std::size_t item_size;
  /// A power of two.
  index_t capacity;

  // The library sets these for attach().
  list_segments* segments = nullptr;
  segment_requests* requests = nullptr;
};

struct loop_progress {
  /// In indices. For a loop with inner loops, `left` is a guess at their calls.
  index_t done, left;
  /// If the loop can run in pieces: the fewest indices that are worth a launch. Otherwise 0.
  index_t least_piece;
  /// So much memory may be taken on a guess.
  std::size_t spare_bytes;
};

/// Guides one call of a loop. Its members may run loops of their own.
class growth : immovable {
 public:
  explicit growth(const char* noun) : noun(noun) {}
  virtual ~growth() = default;

  /// Before each piece: makes room, and returns the most indices that the piece should have.
  virtual index_t prepare(const loop_progress& loop) = 0;
  /// Gives the lists to the argument in a bound closure.
  virtual void attach(void* argument) const = 0;
  /// After each piece, even one that has failed. Unless the lists `are_whole`, items have been lost for want of memory.
  virtual void settle(const loop_progress& loop, bool are_whole) = 0;

  /// For the error when memory ends.
  const char* const noun;
  std::vector<growing_list> lists;
  /// An array that only one loop at a time may make grow.
  reference exclusive;
};

}  // namespace par::detail
