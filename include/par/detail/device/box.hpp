// The first parameter of every kernel of par. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/fault.hpp>

#include <cstdint>

namespace par::detail {

inline constexpr unsigned largest_loop_block = 256;

/// A loop's kernel has this much shared memory at least, if anything in its body can report a failure.
/// The marker is larger than any padding.
inline constexpr int failure_marker_bytes = 1024;
inline constexpr int shared_bytes_of_failing_loop =
    largest_loop_block * sizeof(std::uint32_t) + failure_marker_bytes + 1;

/// A kernel that may have teams has this much more at least, if anything in its body is atomic.
inline constexpr int team_note_bytes = largest_loop_block;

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
  bool launches_dependents = false;
  /// For a closure with stages: the blocks that would cover the box, which the launch's fewer blocks take in turn.
  std::uint32_t blocks = 0;
};

}  // namespace par::detail
