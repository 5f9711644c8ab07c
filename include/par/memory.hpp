// The kinds of memory that an array can live in.
#pragma once

#include <cstdint>

namespace par {

/// The kind decides what moves, and never what a loop computes.
enum class memory : std::uint8_t {
  /// `mirrored`, but a device that shares its memory with the CPU uses the host's data in place for a few launches.
  automatic,
  /// A copy on each side.
  mirrored,
  /// The driver's managed memory, on a device that lets the host use it while kernels run. Otherwise `automatic`.
  unified,
  /// Host memory that the device uses in place.
  mapped,
  /// On the device alone: `a[i]` on the host throws.
  device
};

}  // namespace par
