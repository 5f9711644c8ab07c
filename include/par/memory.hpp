// The kinds of memory that an array can live in.
#pragma once

#include <cstdint>

namespace par {

/// The kind decides what moves, and never what a loop computes.
enum class memory : std::uint8_t {
  /// `mapped` on a device that shares its memory with the CPU, and `mirrored` on any other.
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
