// The kernels that a loop is compiled into. The host and the device both read this.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/gpu/rebuilt_closure.hpp>

#include <type_traits>

namespace par::detail {

/// How one kernel deals indices to threads.
struct loop_kernel {
  const char* name;
  /// Blocks cover a patch of the last two axes. Otherwise they cover a run of positions.
  bool tiled;
  proof needs;
  /// The indices of one thread. In a tile they are adjacent; otherwise a block's width apart.
  int rows, columns;
  int lowest_rank, highest_rank;
  /// It is compiled for closures with stages too. Those rarely gain from the other kernels, and compile slowly.
  bool takes_stages = false;

  /// The closure arrives as restrict words.
  constexpr bool rebuilt() const { return needs != proof::none; }
};

inline constexpr loop_kernel loop_kernels[] = {
    {"plain", false, proof::none, 1, 1, 1, 4, true},           //
    {"striped", false, proof::independent, 1, 4, 1, 4, true},  //
    {"wide1", true, proof::regular, 1, 1, 1, 1},               //
    {"wide2", true, proof::regular, 1, 2, 1, 1},               //
    {"wide4", true, proof::regular, 1, 4, 1, 1, true},         //
    {"wide16", true, proof::regular, 1, 16, 1, 1, true},       //
    {"tile", true, proof::none, 1, 1, 2, 4},                   //
    {"tile4x1", true, proof::independent, 4, 1, 2, 4},         //
    {"tile4x4", true, proof::independent, 4, 4, 2, 4},         //
    {"wide4x4", true, proof::regular, 4, 4, 2, 4, true},       //
    {"wide1x16", true, proof::regular, 1, 16, 2, 4},
};
inline constexpr int loop_kernel_count = std::extent_v<decltype(loop_kernels)>;

}  // namespace par::detail
