// How the threads of a GPU run an inner loop, as a team of lanes, a block or a region.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/team_note.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/teams/region_member.hpp>
#include <par/detail/teams/team_loop.hpp>

#include <cstdint>
#include <type_traits>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// Tells atomics and stages whether they act for this member, or once for the team. Between inner loops, only the first
/// member's stages take additions and items.
__device__ PAR_DETAIL_INLINE void note_member(const team_state& team, bool is_in_loop) {
  note_inner_loop(team.threads.note_place(), is_in_loop);
  const bool is_first = team.threads.member == 0 && (team.region == nullptr || blockIdx.x == 0);
  team.stages.notify(is_in_loop || is_first ? stage_event::unmuted : stage_event::muted);
}

/// Each member calls it before the body.
__device__ PAR_DETAIL_INLINE void join_team(const team_state& team, std::uint32_t shift) {
  note_team(shift);
  note_member(team, false);
}

/// In a probe, one call stands for the whole loop. It compiles far sooner, and uses the same words of the closure.
template <class Items, class T>
__device__ PAR_DETAIL_INLINE T probe_inner_loop([[maybe_unused]] const Items& items, T value) {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
  std::int64_t any = 0;
  asm volatile("mov.u64 %0, 0;" : "=l"(any));
  if (any < items.size()) {
    const bool is_inside = in_probed_loop();
    __builtin_assume(is_inside);
    const T item = items.at(static_cast<typename Items::position>(any));
    if constexpr (Items::has_result) value = items.combine(value, item);
  }
  // A real kernel works out a result that nothing uses, too.
  if constexpr (Items::has_result) {
    for (const std::uint32_t word : as_words<T>::of(value).word) use_in_probe(word);
  }
#endif
  return value;
}

/// `Adjacent` says that neighbouring positions are neighbouring indices.
template <bool Adjacent, class Items>
__device__ PAR_DETAIL_INLINE void for_each_on_gpu(const team_state& team, const Items& items, bool waits) {
  if (in_probe()) return static_cast<void>(probe_inner_loop(items, nothing{}));
  using position = typename Items::position;
  using counter = std::make_unsigned_t<position>;
  region_member* const region = team.region;
  const auto count = static_cast<counter>(items.size());
  const counter size = region != nullptr ? region_member::count() : team.threads.size;
  const counter member = region != nullptr ? region_member::number_in_loop(count) : team.threads.member;
  // In a region, runs must not leave threads idle.
  const bool in_runs = Adjacent && team.is_wide && (region == nullptr || count / 4 >= size);
  const auto layout = in_runs ? region_member::layout::runs : region_member::layout::singles;
  region != nullptr ? region->begin_loop(layout) : team.threads.sync();
  note_member(team, true);

  const counter runs = in_runs ? count / 4 : 0;
  if constexpr (Adjacent) {
    // Where clang cannot do it, it warns in the user's own function.
#if defined(__NVCC__)
#pragma unroll 2
#endif
    for (counter run = member; run < runs; run += size) {
#pragma unroll
      for (int k = 0; k < 4; ++k) items.at(static_cast<position>(run) * 4 + k);
    }
  }
  counter next = 4 * runs + member;
  if (region != nullptr && region->how == dealing::in_stripes) {
#pragma unroll 1
    for (; next + 3 * size < count; next += 4 * size) {
#pragma unroll
      for (int k = 0; k < 4; ++k) items.at(static_cast<position>(next + k * size));
    }
  }
#pragma unroll 1
  for (; next < count; next += size) items.at(static_cast<position>(next));

  // The barrier of a smaller team is too cheap to be worth leaving out.
  region != nullptr ? region->end_loop(layout, waits) : team.threads.sync();
  note_member(team, false);
}

/// The nodes that a region's blocks have stored, as the items of one more tree.
template <class Items>
struct stored_nodes {
  using value_type = typename Items::value_type;
  using position = int;
  using rules = typename Items::rules;

  const Items& items;
  const cell<value_type>* nodes;

  __device__ static constexpr bool can_unroll() { return true; }
  template <bool Careful>
  __device__ PAR_DETAIL_INLINE value_type at(int node) const {
    return nodes[node].value;
  }
  __device__ PAR_DETAIL_INLINE value_type combine(const value_type& left, const value_type& right) const {
    return items.combine(left, right);
  }
};

/// The root of the items' tree. In a region it takes one barrier: each block stores its nodes, and then joins them all.
template <class Items, class T>
__device__ PAR_DETAIL_INLINE T reduce_on_gpu(const team_state& team, const Items& items, const T& identity) {
  if (in_probe()) return probe_inner_loop(items, identity);
  using position = typename Items::position;
  region_member* const region = team.region;
  region != nullptr ? region->begin_loop(region_member::layout::nodes) : team.threads.sync();
  note_member(team, true);

  const index_t count = items.size();
  const int shift = region != nullptr ? region->node_shift<T>(count) : 0;
  const int node_count = region != nullptr ? static_cast<int>((count + (index_t{1} << shift) - 1) >> shift) : 1;
  cell<T>* const nodes = region != nullptr ? region->next_nodes<T>() : nullptr;
  T root = identity;
#pragma unroll 1
  for (int node = region != nullptr ? static_cast<int>(blockIdx.x) : 0; node < node_count;) {
    const index_t first = index_t{node} << shift, left = count - first;
    const index_t length = region != nullptr && left >> shift > 0 ? index_t{1} << shift : left;
    root = group_tree(items, team.threads, identity)
               .template reduce<true>(static_cast<position>(first), static_cast<position>(length),
                                      region != nullptr ? region->how : dealing::in_runs);
    if (region == nullptr) break;
    if (threadIdx.x == 0) nodes[node].value = root;
    node += static_cast<int>(gridDim.x);
    if (node < node_count) __syncthreads();
  }

  if (region != nullptr) {
    region->end_loop(region_member::layout::nodes, true);
    const stored_nodes<Items> stored{items, nodes};
    if (gridDim.x > 1)
      root = group_tree(stored, team.threads, identity).template reduce<true>(0, node_count, dealing::singly);
  } else if (!team.threads.is_block) {
    team.threads.sync();
  }
  note_member(team, false);
  return root;
}

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
