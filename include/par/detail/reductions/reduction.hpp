// A reduction, as the headers hand it to the library.
//
// Every device combines the same tree: neighbouring positions in pairs, then neighbouring pairs, and so on, with the
// lower positions on the left. A node with no right half is its left half. Any aligned run of 2^k positions is one
// node, so threads can share the work out in any such runs and the bits stay the same.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/launch/task.hpp>
#include <par/space.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// A block keeps one value for each warp in shared memory.
inline constexpr std::size_t largest_reduced_value = 4096;
inline constexpr unsigned reduction_block = largest_loop_block;
/// What the tree calls a warp, on a card of 64 lanes too.
inline constexpr unsigned reduction_lanes = 32;
/// The values of a warp's passes are combined across its lanes.
inline constexpr unsigned most_reduction_passes = 32;

/// In one pass, a thread takes `rows` runs of `columns` adjacent positions, a warp's width apart.
struct reduction_kernel {
  const char* name;
  int rows, columns;
};

enum reduction_kernel_number : std::uint8_t {
  plain_reduction,
  striped_reduction,
  wide_reduction,
  reduction_kernel_count
};

inline constexpr reduction_kernel reduction_kernels[reduction_kernel_count] = {
    {"plain", 1, 1}, {"striped", 4, 1}, {"wide", 4, 4}};

/// Values cross between threads, and to the host, as 32-bit words.
PAR_FN constexpr std::size_t words_in(std::size_t bytes) { return (bytes + 3) / 4; }

/// The bytes after the last partial value that a kernel may read, and then ignores.
inline constexpr std::size_t partials_padding = 4096;

struct reduction_plan {
  index_t total, extent[max_rank];
  /// A chunk is the positions that one block turns into one partial value.
  index_t chunks;
  /// Those of this launch. The launch that has the last one combines them all.
  index_t first_chunk, end_chunk;
  std::uint32_t passes;
  /// Always 0, which the compiler cannot know.
  std::uint32_t zero;

  std::uint32_t* partials;
  /// The blocks that have finished. The last one sets it back to 0.
  unsigned* finished;
  /// In host memory. Each item has a word of the result below `ticket`, so the host needs no fence to trust it.
  /// The ticket is even, and arrives odd if a thread has failed.
  std::uint64_t* mailbox;
  std::uint32_t ticket;
};

/// The code that was compiled for one reduction. What a device cannot run is null.
struct reduction_code {
  body_type body;
  std::size_t value_size;
  /// Writes the values of the positions from `begin` up to `end`. If the body throws, `failed` is the one that did.
  /// Returns how many it wrote: if it `may_condense`, they can be fewer, with the same root.
  index_t (*run_positions)(const void* closure, const index_space& space, index_t begin, index_t end, index_t& failed,
                           void* values, bool may_condense);
  void (*run_index)(const void* closure, const index_t* index, void* value);
  /// Leaves the tree of `count` values in the first. Each level is written after the one before.
  void (*fold)(const void* closure, void* values, index_t count);
  /// The same for each column of `count` rows, in place. Only reductions along an axis have it.
  void (*fold_rows)(const void* closure, void* values, index_t count, index_t width);
  /// For a search: whether later positions cannot change this value.
  bool (*is_final)(const void* value);
  /// For a reduction with an output: stores `count` roots from result `first` on, or empty results if `roots` is null.
  void (*store)(const void* closure, index_t first, index_t count, const void* roots);
  /// Likewise: the identity, which such a closure holds.
  const void* (*identity)(const void* closure);
  const void* kernels[reduction_kernel_count];
};

/// Whether the closure stores its own results, in place of handing one to the host.
template <class Closure>
concept has_output = requires(const Closure& body) { body.operation.out; };

/// `value` comes in as the identity and goes out as the result.
void launch_reduction(const task& what, const reduction_code& code, const index_space& space, void* value);
/// For a reduction with an output of one element. It does not wait.
void launch_reduction_into(const task& what, const reduction_code& code, const index_space& space);

}  // namespace par::detail
