// A loop or a reduction over segments, as the headers hand it to the library.
//
// The items are cut into runs of 8, from the multiple of 8 at or before the first offset. A run adds up each segment's
// items from the left, and the runs are the leaves of the tree of reduction.hpp. A node keeps the values of its first
// and last segment, and stores any other as it completes. So the work is even, whatever the segments' lengths.
//
// Only the device knows how many items there are, so a GPU's grid is fixed and the kernels work out the parts. In one
// kernel each lane loads its own run at once. In the other, neighbouring lanes take neighbouring items and trade the
// values, which suits gathers and unaligned arrays. Prefetching gains nothing in either.
#pragma once

#include <par/config.hpp>
#include <par/detail/launch/task.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

inline constexpr int segment_run = 8;

/// The items of a launch's segments.
struct item_range {
  index_t begin, end;
  /// Where the launch's first run starts. In a piece, some whole runs may lie before `begin`: the piece starts on a
  /// node of the whole tree, so that its results have the same bits.
  index_t origin;

  PAR_FN index_t runs() const { return end > begin ? (end - origin - 1) / segment_run + 1 : 0; }
};

enum segment_kernel : std::uint8_t {
  checked_offsets,
  plain_segments,
  wide_segments,
  joined_segments,
  segment_kernel_count
};

/// Only the device knows how many items there are, so it works out how long a chunk is.
struct segment_plan {
  /// Each warp takes one.
  std::uint32_t chunks;
  std::uint32_t zero;
  /// Not 0 between the first kernel and the last, if the offsets are wrong.
  unsigned* refused;
  /// The segment that each chunk starts in.
  int* starts;
  /// One for each block.
  void* nodes;
};

/// The code that was compiled for one body. What a device cannot run is null.
struct segment_code {
  body_type body;
  /// 0 for a loop.
  std::size_t value_size;
  std::size_t node_size;
  /// Checks the offsets at some positions of the launch's `segments`, and stores the results of the empty ones.
  void (*check)(const void* closure, const range& segments, index_t begin, index_t end, index_t& failed);
  item_range (*items)(const void* closure, const range& segments);
  /// Writes the node of some runs. If the body throws, `failed` is the item that did.
  void (*run_runs)(const void* closure, const range& segments, index_t first, index_t count, index_t& failed,
                   void* node);
  /// Stores what is left in `count` nodes.
  void (*finish)(const void* closure, const range& segments, const void* nodes, index_t count);
  /// Sets `segment` to the item's before it calls the body.
  void (*run_item)(const void* closure, const range& segments, index_t item, index_t& segment, void* value);
  /// Stores every result, from the values of all the items.
  void (*finish_values)(const void* closure, const range& segments, const void* values);
  const void* kernels[segment_kernel_count];
};

void launch_segments(const task& what, const segment_code& code, index_t segments);
/// Throws unless there is one at least, and an int can count them.
index_t segments_between(index_t offsets);

}  // namespace par::detail
