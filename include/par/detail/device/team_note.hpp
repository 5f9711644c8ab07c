// Every member of a team runs the code between its inner loops, and an atomic there acts once for all of them. An
// atomic is given no team, so it finds its own in shared memory.
//
// One member acts, behind a barrier. The note costs teams with very short rows about 7%. Every member writes it, since
// a failed check may have ended any of them. They write equal values, or any leader will do, yet racecheck reports it.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/box.hpp>
#include <par/detail/device/grid_barrier.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/device/report.hpp>
#include <par/detail/device/wide.hpp>

#include <cstdint>
#include <cstring>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

/// Like a sealed_box, it counts only beside this launch's seal.
struct team_note {
  static constexpr std::uint32_t of_region = 31;

  std::uint64_t seal;
  /// What the atomic of a team that is a block gave.
  std::uint64_t result;
  /// A team has `1 << shift` threads, unless that is `of_region`.
  std::uint32_t shift;
  std::uint32_t leader;
  /// For a team of lanes, at the number of its first thread. A larger team has one for each warp.
  bool is_in_inner_loop[largest_loop_block];
};
static_assert(sizeof(team_note) >= team_note_bytes && sizeof(team_note) < failure_marker_bytes / 2);

__device__ PAR_DETAIL_INLINE team_note& running_team() {
  __shared__ team_note running;
  return running;
}

/// Each member calls it, right after a barrier of the lanes that share `place`, so that all agree until the next one.
__device__ PAR_DETAIL_INLINE void note_inner_loop(std::uint32_t place, bool is_inside) {
  running_team().is_in_inner_loop[place] = is_inside;
}

__device__ PAR_DETAIL_INLINE void note_team(std::uint32_t shift) {
  running_team().seal = seal_of_launch();
  running_team().shift = shift;
}

/// Calls `act()`. Between a team's inner loops only one member does, behind a barrier, and all get its result.
template <class T, class Act>
__device__ PAR_DETAIL_INLINE T once_for_team(const Act& act) {
  if (in_kernel_without_teams()) return act();
  team_note& note = running_team();
  if (note.seal != seal_of_launch()) return act();
  const unsigned size = 1U << note.shift, lane = threadIdx.x % lanes::width;
  const bool is_block = size > lanes::width, is_region = note.shift == team_note::of_region;
  if (note.is_in_inner_loop[is_block ? threadIdx.x / lanes::width : threadIdx.x & ~(size - 1)]) return act();
  const unsigned among = is_block ? ~0U : ~0U >> (lanes::width - size) << (lane & ~(size - 1));
  // A failed check may have ended any member, so the leader is chosen among those that come. In a region none goes on.
  unsigned leader = 0;
  if (is_region) {
    grid_barrier(*running_box().box);
    if (blockIdx.x != 0) leader = ~0U;
  } else if (is_block) {
    note.leader = threadIdx.x;
    __syncthreads();
    leader = note.leader;
  } else {
    lanes::sync(among);
    leader = threadIdx.x - lane + __ffs(static_cast<int>(lanes::ballot_among(among, true))) - 1;
  }
  std::uint64_t* const for_all = is_region ? &running_box().box->tag.counters->atomic_result : &note.result;
  std::uint64_t bits = 0;
  if (threadIdx.x == leader) {
    const T own = act();
    memcpy(&bits, &own, sizeof own);
    if (is_block) *for_all = bits;
  }
  if (is_block) {
    is_region ? grid_barrier(*running_box().box) : __syncthreads();
    bits = *for_all;
  } else {
    lanes::sync(among);
    const auto read = [&](std::uint64_t word) -> std::uint64_t {
      return lanes::read_among(among, static_cast<std::uint32_t>(word), leader % lanes::width);
    };
    bits = read(bits) | (sizeof(T) > sizeof(std::uint32_t) ? read(bits >> 32) << 32 : 0);
  }
  T result;
  memcpy(static_cast<void*>(&result), &bits, sizeof result);
  return result;
}

}  // namespace par::detail
#endif
