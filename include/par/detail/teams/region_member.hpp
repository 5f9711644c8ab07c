// What a GPU thread keeps as a member of a region: a team that is all the blocks of a launch.
//
// A sum takes one barrier: each block stores aligned nodes of the tree, and then every block joins them all. A team
// also needs a barrier before each loop, if the code between loops reads an element that the loop overwrites. A probe
// shows which arrays that code uses, and the barrier is left out if none of them is writable. On the CPU the caller
// alone runs that code, so atomics and exceptions there need nothing special.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/grid_barrier.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/element.hpp>

#include <cstddef>
#include <cstdint>

namespace par::detail {

struct region_memory {
  /// Each block has this much in each of two buffers for the nodes of a reduction. A block may start on the next
  /// reduction while others still read the last one's nodes.
  static constexpr std::size_t node_bytes = largest_stacked_value;

  std::byte* nodes;
  /// The body may use writable elements between its inner loops, so each of those needs a barrier before it too.
  bool uses_arrays_between_loops;
};

#if PAR_DETAIL_GPU_COMPILER
/// This thread's number in the launch, where neighbouring warps lie in different blocks. A short loop then has a little
/// work for every multiprocessor.
__device__ PAR_DETAIL_INLINE unsigned spread_thread_number() {
  return (threadIdx.x / lanes::width * gridDim.x + blockIdx.x) * lanes::width + threadIdx.x % lanes::width;
}

class region_member {
 public:
  /// Which thread takes a position. Two loops of one size agree on that if they have the same layout.
  enum class layout : std::uint8_t { none, singles, runs, nodes };

  __device__ PAR_DETAIL_INLINE region_member(const gpu_box& box, const region_memory& memory, dealing how)
      : how(how), box_(box), nodes_(memory.nodes), waits_before_loops_(memory.uses_arrays_between_loops) {}

  __device__ PAR_DETAIL_INLINE static unsigned count() { return gridDim.x * blockDim.x; }
  /// A hash of its length picks the warp on which a loop starts. So nowait loops over spaces of other lengths run side
  /// by side, and do not all queue on the first warps.
  __device__ PAR_DETAIL_INLINE static unsigned number_in_loop(std::uint64_t positions) {
    const unsigned own = positions < count() ? spread_thread_number() : blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned hash = static_cast<unsigned>(positions) * 0x9E37'79B9U;
    const unsigned first = __umulhi(hash, count()) / lanes::width * lanes::width;
    return own >= first ? own - first : own + count() - first;
  }

  __device__ PAR_DETAIL_INLINE void begin_loop(layout next) const {
    if (unfinished_ == layout::none ? waits_before_loops_ : unfinished_ != next) return grid_barrier(box_);
    // The lanes of a warp share their note, and the warps of a block the shared memory of their tree.
    next == layout::nodes ? __syncthreads() : lanes::sync(~0U);
  }

  __device__ PAR_DETAIL_INLINE void end_loop(layout done, bool waits) {
    waits ? grid_barrier(box_) : lanes::sync(~0U);
    unfinished_ = waits ? layout::none : done;
  }

  /// The blocks take nodes of `1 << shift` positions. Most reductions have a node for each block at most. A long one
  /// has more, so that no block is left without work.
  template <class T>
  __device__ PAR_DETAIL_INLINE int node_shift(index_t positions) const {
    constexpr int long_node = 15, finer = sizeof(T) * 16 <= region_memory::node_bytes ? 4 : 0;
    const index_t last = positions > 0 ? positions - 1 : 0;
    int shift = (64 - __clzll(last)) - (32 - __clz(static_cast<int>(gridDim.x)));
    const int least = how == dealing::in_runs ? 7 : 5;
    shift = shift < least ? least : shift;
    if (last >> shift >= gridDim.x) ++shift;
    if (gridDim.x == 1 || shift <= long_node) return shift;
    return shift - finer > long_node ? shift - finer : long_node;
  }

  template <class T>
  __device__ PAR_DETAIL_INLINE cell<T>* next_nodes() {
    // Such a result may lead the code between loops to an array, unseen by the probe.
    waits_before_loops_ |= !pointer_free<T>;
    has_second_buffer_ = !has_second_buffer_;
    return reinterpret_cast<cell<T>*>(nodes_ + (has_second_buffer_ ? gridDim.x * region_memory::node_bytes : 0));
  }

  const dealing how;

 private:
  const gpu_box& box_;
  std::byte* const nodes_;
  bool waits_before_loops_, has_second_buffer_ = false;
  /// That of the nowait loops since the last barrier.
  layout unfinished_ = layout::none;
};
#endif

}  // namespace par::detail
