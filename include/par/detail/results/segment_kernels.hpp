// Segments on a GPU. One kernel checks the offsets, one gives each warp a chunk of the runs, and one joins the blocks.
#pragma once

#include <par/config.hpp>
#include <par/detail/gpu/kernel_entry.hpp>
#include <par/detail/reductions/group_tree.hpp>
#include <par/detail/results/segment_tree.hpp>

#include <cstdint>

#if PAR_DETAIL_GPU_COMPILER
PAR_DETAIL_BEGIN_UNROLLING
namespace par::detail {

/// Without `Wide` loads, lanes that each read their own run would use a part of every cache line that they ask for.
template <class Closure, bool Wide = false>
struct gpu_segments {
  using tree_type = segment_tree<Closure>;
  using node = typename tree_type::node;
  using counter = typename tree_type::counter;
  using value_type = typename tree_type::value_type;
  static constexpr index_t tile = lanes::width * segment_run;
  static constexpr bool is_striped = !Wide && sizeof(value_type) <= 8;

  /// The box has the launch's segments.
  __device__ PAR_DETAIL_INLINE static tree_type tree_of(const Closure& body, const gpu_box& box,
                                                        const segment_plan& plan) {
    return {body, box.axes[0].first, box.axes[0].first + box.total, plan.zero};
  }

  /// The runs of one warp: a power of two, and a whole number of passes of a warp.
  __device__ PAR_DETAIL_INLINE static index_t runs_in_chunk(item_range all, const segment_plan& plan) {
    const index_t share = all.runs() > 0 ? (all.runs() - 1) >> (__ffs(static_cast<int>(plan.chunks)) - 1) : 0;
    return index_t{1} << (64 - __clzll(share | (lanes::width - 1)));
  }

  __device__ PAR_DETAIL_INLINE static void check(const Closure& body, const gpu_box& box, const segment_plan& plan) {
    const tree_type tree = tree_of(body, box, plan);
    const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread < plan.chunks) {
      const item_range all = tree.items();
      const index_t run = thread * runs_in_chunk(all, plan);
      if (run < all.runs()) plan.starts[thread] = tree.segment_of(all.origin + run * segment_run);
    }
    int wrong = -1;
#pragma unroll 4
    for (std::uint32_t segment = thread; segment < box.total; segment += gridDim.x * blockDim.x) {
      if (!tree.check(tree.first() + static_cast<int>(segment))) wrong = static_cast<int>(segment);
    }
    if (wrong < 0) return;
    *plan.refused = 1;
    note_position(box, wrong);
    tree.refuse(tree.first() + wrong);
  }

  /// Lane 0 gets the node of the first `width` lanes.
  __device__ PAR_DETAIL_INLINE static node across(const tree_type& tree, node own, unsigned width = lanes::width) {
#pragma unroll 1
    for (unsigned half = 1; half < width; half *= 2) {
      const node other = thread_group{}.swapped(own, half);
      if ((threadIdx.x & (2 * half - 1)) == 0) own = tree.combine(own, other);
    }
    return own;
  }

  template <class T>
  __device__ PAR_DETAIL_INLINE static T of_lane(const T& value, unsigned lane) {
    return as_words<T>::template changed<lanes::read>(value, lane % lanes::width);
  }

  /// The same for lanes that all have items, and for every lane. A node's head grows in its first lane and its tail in
  /// its last, so each lane ends with the two halves that met at its left edge, and stores what they complete.
  __device__ PAR_DETAIL_INLINE static node across_whole(const tree_type& tree, node own, unsigned lane) {
    const int last_before = of_lane(own.last, lane - 1);
    const unsigned head_ends = lanes::ballot(own.first != of_lane(own.first, lane + 1)) >> lane;
    const unsigned tail_starts = lanes::ballot(own.last != last_before) << (lanes::width - 1 - lane);
#pragma unroll
    for (unsigned half = 1; half < lanes::width; half *= 2) {
      const auto head = thread_group{}.swapped(own.head, half), tail = thread_group{}.swapped(own.tail, half);
      if (((lane & (2 * half - 1)) | (head_ends & ((1U << half) - 1))) == 0)
        own.head = tree.body().combine(own.head, head);
      if (((~lane & (2 * half - 1)) | (tail_starts >> (lanes::width - half))) == 0)
        own.tail = tree.body().combine(tail, own.tail);
    }
    const unsigned half = lane & (0 - lane);
    const auto tail_before = of_lane(own.tail, lane - 1);
    const node left{tail_before, tail_before, of_lane(own.first, lane - half), last_before};
    const node right{own.head, own.head, own.first, of_lane(own.last, lane + half - 1)};
    if (lane > 0) tree.combine(left, right);
    return {of_lane(own.head, 0), of_lane(own.tail, lanes::width - 1), of_lane(own.first, 0),
            of_lane(own.last, lanes::width - 1)};
  }

  /// Takes each lane to the segment of its run, if that is among the next 32, with one load for the warp.
  __device__ PAR_DETAIL_INLINE static void skip_ahead(const tree_type& tree, typename tree_type::cursor& at,
                                                      index_t start, unsigned lane) {
    const int most = tree.last() - 1 - at.segment;
    const index_t end = tree.offset(at.segment + 1 + (static_cast<int>(lane) < most ? static_cast<int>(lane) : most));
    const auto near_end = static_cast<unsigned>(end - start < tile ? end - start : tile);
    unsigned passed = 0;
#pragma unroll
    for (unsigned half = lanes::width / 2; half > 0; half /= 2) {
      passed += lanes::read(near_end, passed + half - 1) <= lane * segment_run ? half : 0;
    }
    at = {at.segment + static_cast<int>(passed), of_lane(end, passed)};
  }

  /// As run_across for every lane, but neighbouring lanes work out neighbouring items, and then trade the values.
  template <bool HasEnds>
  __device__ PAR_DETAIL_INLINE static node striped_runs(const tree_type& tree, int first, int last, int cut,
                                                        counter run) {
    constexpr int runs_in_stripe = lanes::width / segment_run;
    const int lane = static_cast<int>(threadIdx.x % lanes::width), place = lane % segment_run,
              group = lane / segment_run;
    cell<value_type> values[segment_run];
#pragma unroll
    for (int k = 0; k < segment_run; ++k) {
      int segment = first;
      if constexpr (HasEnds) {
        const int owner = k * runs_in_stripe + group, before = of_lane(first, owner), after = of_lane(last, owner);
        segment = place < of_lane(cut, owner) ? before : after;
      }
      values[k].value = tree.value_at(segment, (run - lane) * segment_run + k * static_cast<int>(lanes::width) + lane);
    }
    if constexpr (!tree_type::has_result) {
      return {{}, {}, first, last};
    } else {
      // Each group of 8 lanes transposes its 8 by 8 values, which gives every lane the whole of some run.
#pragma unroll
      for (int half = 1; half < segment_run; half *= 2) {
        const bool is_upper = (lane & half) != 0;
#pragma unroll
        for (int k = 0; k < segment_run; ++k) {
          if ((k & half) != 0) continue;
          const value_type low = values[k].value, high = values[k + half].value;
          const value_type got = thread_group{}.swapped(is_upper ? value_type(low) : value_type(high), half);
          values[k].value = is_upper ? value_type(got) : value_type(low);
          values[k + half].value = is_upper ? value_type(high) : value_type(got);
        }
      }
      const node made =
          tree.node_across(values, first, last, HasEnds ? of_lane(cut, place * runs_in_stripe + group) : cut);
      const int holder = lane % runs_in_stripe * segment_run + lane / runs_in_stripe;
      return {of_lane(made.head, holder), of_lane(made.tail, holder), first, last};
    }
  }

  /// Where segments are no shorter than runs, each lane meets two at most.
  __device__ PAR_DETAIL_INLINE static node runs_with_ends(const tree_type& tree, typename tree_type::cursor& at,
                                                          counter run) {
    const index_t start = index_t{run} * segment_run;
    tree.advance(at, start);
    const int cut = static_cast<int>(at.end - start < segment_run ? at.end - start : segment_run);
    auto next = at;
    if (cut < segment_run) tree.advance(next, at.end);
    if (lanes::ballot(next.end - start < segment_run) != 0) return tree.whole_run(at, run);
    const int first = at.segment;
    at = next;
    if constexpr (is_striped) {
      return striped_runs<true>(tree, first, next.segment, cut, run);
    } else {
      return tree.run_across(first, next.segment, cut, run);
    }
  }

  __device__ PAR_DETAIL_INLINE static value_type run_inside(const tree_type& tree, int segment, counter run) {
    if constexpr (is_striped) {
      return striped_runs<false>(tree, segment, segment, segment_run, run).head;
    } else {
      return tree.run_inside(segment, run);
    }
  }

  /// Thread 0 gets the node of the block's lanes 0.
  template <unsigned Warps>
  __device__ PAR_DETAIL_INLINE static node across_warps(const tree_type& tree, const node& own) {
    __shared__ as_words<node> of_warps[Warps];
    if (threadIdx.x % lanes::width == 0) of_warps[threadIdx.x / lanes::width] = as_words<node>::of(own);
    __syncthreads();
    if (threadIdx.x >= lanes::width) return own;
    return across(tree, threadIdx.x < Warps ? of_warps[threadIdx.x].value() : tree.none(), Warps);
  }

  struct noting_value {
    const tree_type& tree;
    const gpu_box& box;
    __device__ PAR_DETAIL_INLINE auto operator()(int segment, index_t item) const {
      note_position(box, segment - tree.first());
      return tree.value_at(segment, static_cast<counter>(item));
    }
  };

  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const segment_plan& plan) {
    if (*plan.refused != 0) return;
    stage_scope<Closure> stages(box);
    const Closure& own = stages.open(body);
    std::uint32_t block = blockIdx.x;
    do {
      run_block(own, box, plan, block);
      // The next block's nodes use the same shared memory.
      if constexpr (has_stages<Closure> && tree_type::has_result) __syncthreads();
    } while (next_block<Closure>(block, box));
  }

  __device__ PAR_DETAIL_INLINE static void run_block(const Closure& body, const gpu_box& box, const segment_plan& plan,
                                                     std::uint32_t block) {
    const tree_type tree = tree_of(body, box, plan);
    const item_range all = tree.items();
    const index_t length = runs_in_chunk(all, plan);
    const unsigned lane = threadIdx.x % lanes::width, chunk = (block * blockDim.x + threadIdx.x) / lanes::width;
    if (block * (largest_loop_block / lanes::width) * length >= all.runs()) return;
    note_position(box, 0);
    typename tree_stack<node, 32>::room room;
    tree_stack<node, 32> stack(room, tree.none());
    const index_t skipped = chunk * length, rest = all.runs() - skipped;
    index_t first = all.origin / segment_run + skipped;
    auto at = tree.cursor_at(rest > 0 ? plan.starts[chunk] : 0);
    const index_t passes = ((rest < length ? rest : length) + lanes::width - 1) / lanes::width;
    // The nodes of 32 passes wait in the lanes.
    node kept = tree.none();
#pragma unroll 1
    for (index_t pass = 0; pass < passes; ++pass, first += lanes::width) {
      const index_t start = first * segment_run;
      const auto own = static_cast<counter>(first + lane);
      node made = tree.none();
      if (start < all.begin || all.end - start < tile || box.can_fail) {
        made = tree.part_of_run(at, first + lane, all, noting_value{tree, box});
        if constexpr (tree_type::has_result) made = of_lane(across(tree, made), 0);
      } else if (at.end - start >= tile) {
        auto total = run_inside(tree, at.segment, own);
#pragma unroll
        for (unsigned half = 1; half < lanes::width; half *= 2) {
          const auto other = thread_group{}.swapped(total, half);
          if (lane % (2 * half) == 0) total = body.combine(total, other);
        }
        total = of_lane(total, 0);
        made = {total, total, at.segment, at.segment};
      } else {
        skip_ahead(tree, at, start, lane);
        made = runs_with_ends(tree, at, own);
        if constexpr (tree_type::has_result) made = across_whole(tree, made, lane);
      }
      // A lane that has failed has no segment to give.
      if (!box.can_fail) at = of_lane(at, lanes::width - 1);
      if (!tree_type::has_result) continue;
      if (pass % lanes::width == lane) kept = made;
      if ((pass + 1) % lanes::width != 0 && pass + 1 < passes) continue;
      kept = across(tree, kept);
      if (lane == 0) stack.push(tree, kept);
      kept = tree.none();
    }
    if constexpr (tree_type::has_result) {
      const node whole =
          across_warps<largest_loop_block / lanes::width>(tree, lane == 0 ? stack.finish(tree) : tree.none());
      if (threadIdx.x == 0) static_cast<node*>(plan.nodes)[block] = whole;
    }
  }

  __device__ PAR_DETAIL_INLINE static void join(const Closure& body, const gpu_box& box, const segment_plan& plan) {
    const bool is_refused = *plan.refused != 0;
    __syncthreads();
    if (threadIdx.x == 0) *plan.refused = 0;
    if constexpr (tree_type::has_result) {
      if (is_refused) return;
      note_position(box, 0);
      const tree_type tree = tree_of(body, box, plan);
      const item_range all = tree.items();
      const index_t in_block = runs_in_chunk(all, plan) * (largest_loop_block / lanes::width);
      const auto count = static_cast<unsigned>((all.runs() + in_block - 1) / in_block);
      unsigned each = 1;
      while (each * largest_group < count) each *= 2;
      typename tree_stack<node, 8>::room room;
      tree_stack<node, 8> stack(room, tree.none());
      for (unsigned k = threadIdx.x * each; k < count && k < (threadIdx.x + 1) * each; ++k) {
        stack.push(tree, static_cast<const node*>(plan.nodes)[k]);
      }
      const node root = across_warps<largest_group / lanes::width>(tree, across(tree, stack.finish(tree)));
      if (threadIdx.x == 0) tree.finish(root);
    }
  }
};

template <class Closure, int Rank, int Kernel>
struct segment_entry : basic_entry<Closure, segment_plan, Kernel == wide_segments,
                                   Kernel == joined_segments ? largest_group : largest_loop_block> {
  __device__ PAR_DETAIL_INLINE static void run(const Closure& body, const gpu_box& box, const segment_plan& plan) {
    using steps = gpu_segments<Closure, Kernel == wide_segments>;
    if constexpr (Kernel == checked_offsets) steps::check(body, box, plan);
    if constexpr (Kernel == plain_segments || Kernel == wide_segments) steps::run(body, box, plan);
    if constexpr (Kernel == joined_segments) steps::join(body, box, plan);
  }
};

}  // namespace par::detail
PAR_DETAIL_END_UNROLLING
#endif
