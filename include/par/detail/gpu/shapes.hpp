// The kernels that a loop is compiled into, and their parameters. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/gpu/fault.hpp>
#include <type_traits>

#include <cstddef>
#include <cstdint>

namespace par::detail {

/// What a launch has shown about a closure's memory. Each allows the kernels of those before it.
enum class proof : std::uint8_t {
  none,
  /// No two handles overlap, and nothing else is a pointer.
  independent,
  /// And every handle's rows are contiguous and aligned.
  regular
};

/// How one kernel deals indices to threads.
struct loop_kernel {
  const char* name;
  /// Blocks cover a patch of the last two axes. Otherwise they cover a run of positions.
  bool tiled;
  proof needs;
  /// The indices of one thread. In a tile they are adjacent; otherwise a block's width apart.
  int rows, columns;
  int lowest_rank, highest_rank;

  /// The closure arrives as restrict words.
  constexpr bool rebuilt() const { return needs != proof::none; }
};

inline constexpr loop_kernel loop_kernels[] = {
    {"plain", false, proof::none, 1, 1, 1, 4},           //
    {"striped", false, proof::independent, 1, 4, 1, 4},  //
    {"wide2", true, proof::regular, 1, 2, 1, 1},         //
    {"wide4", true, proof::regular, 1, 4, 1, 1},         //
    {"wide16", true, proof::regular, 1, 16, 1, 1},       //
    {"tile", true, proof::none, 1, 1, 2, 4},             //
    {"tile4x1", true, proof::independent, 4, 1, 2, 4},   //
    {"tile4x4", true, proof::independent, 4, 4, 2, 4},   //
    {"wide4x4", true, proof::regular, 4, 4, 2, 4},       //
    {"wide1x16", true, proof::regular, 1, 16, 2, 4},
};
inline constexpr int loop_kernel_count = std::extent_v<decltype(loop_kernels)>;

/// A larger closure spills to local memory when it is rebuilt.
inline constexpr std::size_t largest_rebuilt_closure = 256;
inline constexpr unsigned largest_loop_block = 256;

/// A loop's kernel has this much shared memory at least, if anything in its body can report a failure.
/// The marker is larger than any padding.
inline constexpr int failure_marker_bytes = 1024;
inline constexpr int shared_bytes_of_failing_loop =
    largest_loop_block * sizeof(std::uint32_t) + failure_marker_bytes + 1;

/// Divides numbers below 2^31 with a multiplication.
struct divider {
  std::uint32_t multiplier, shift;

  static constexpr divider by(std::uint32_t divisor) {
    std::uint32_t shift = 0;
    while ((std::uint64_t{1} << shift) < divisor) ++shift;
    return {static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
  }

  PAR_FN constexpr std::uint32_t divide(std::uint32_t value) const {
    return (static_cast<std::uint32_t>(std::uint64_t{value} * multiplier >> 32) + value) >> shift;
  }
};

struct box_axis {
  index_t first, step;
  std::uint32_t count;
  divider by_count;
};

/// The part of a space that one launch covers. It has fewer than 2^31 indices, so threads count in 32 bits.
struct gpu_box {
  launch_tag tag;
  int rank;
  std::uint32_t total;
  /// For the plain kernel: how many indices each thread takes.
  std::uint32_t per_thread;
  box_axis axes[max_rank];
  /// Each thread has to keep a note of its position.
  bool can_fail = false;
  /// For the plain kernel: the next kernel may start while this one runs.
  bool hands_over = false;
};

}  // namespace par::detail
