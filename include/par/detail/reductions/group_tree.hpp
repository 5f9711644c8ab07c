// The tree of reduction.hpp, as a group of GPU threads builds it: 1 to 32 lanes, or a block. All get the result.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/reductions/block_tree.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstdint>

namespace par::detail {

inline constexpr unsigned largest_group = 1024;

/// How a group's threads share out positions.
enum class dealing : std::uint8_t {
  /// Neighbouring threads take neighbouring positions, one at a time.
  singly,
  /// The same, unrolled four times, so that more loads are in flight.
  in_stripes,
  /// Each thread takes four adjacent positions, which can be one load.
  in_runs
};

struct thread_group {
  /// The size is a power of two.
  unsigned size = 1, member = 0;
  /// Its lanes, as a set.
  unsigned among = ~0U;
  bool is_block = false;

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE static thread_group of_lanes(unsigned size) {
    const unsigned member = threadIdx.x & (size - 1);
    return {size, member, ~0U >> (lanes::width - size) << (threadIdx.x % lanes::width - member), false};
  }
  __device__ PAR_DETAIL_INLINE static thread_group of_block() { return {blockDim.x, threadIdx.x, ~0U, true}; }

  /// In a team_note.
  __device__ PAR_DETAIL_INLINE unsigned note_place() const {
    return is_block ? threadIdx.x / lanes::width : threadIdx.x - member;
  }
  __device__ PAR_DETAIL_INLINE void sync() const { is_block ? __syncthreads() : lanes::sync(among); }

  template <class T>
  __device__ PAR_DETAIL_INLINE T swapped(const T& value, unsigned mask) const {
    as_words<T> all = as_words<T>::of(value);
#pragma unroll
    for (int k = 0; k < all.count; ++k) all.word[k] = lanes::swap_among(among, all.word[k], mask);
    return all.value();
  }
#endif
};

#if PAR_DETAIL_GPU_COMPILER
/// A kernel's trees of one type share it, since the host takes much shared memory as a sign that a kernel can fail.
template <class T>
__device__ PAR_DETAIL_INLINE as_words<T>* nodes_of_warps() {
  __shared__ as_words<T> nodes[largest_group / lanes::width];
  return nodes;
}

/// `Items` has a `value_type`, a signed `position`, `rules`, `combine(left, right)`, and `at<Careful>(position)`, which
/// need not be careful if it `can_unroll()`.
template <class Items>
class group_tree {
  using T = typename Items::value_type;
  using position = typename Items::position;
  using rules = typename Items::rules;
  using stack_type = tree_stack<T, sizeof(position) == 4 ? 32 : 40>;

 public:
  /// A thread takes `columns` adjacent items at once, which can be one load, and `rows` such runs.
  static constexpr int columns = sizeof(T) <= 16 ? 4 : 1,
                       rows = sizeof(T) <= 8 || requires { Items::has_deep_runs; } ? 4 : 1;

  __device__ PAR_DETAIL_INLINE group_tree(const Items& items, const thread_group& group, const T& identity)
      : items_(items),
        filler_(rules::neutral(identity)),
        group_(group),
        width_(group.is_block ? lanes::width : group.size),
        lane_(group.is_block ? group.member % lanes::width : group.member) {}

  /// The node of `count` items from `first`, which is a multiple of 4. A block must sync between two calls. Only a
  /// block can deal in another way than in runs, and only if `MayDeal`, which compiles the code for that.
  template <bool MayDeal = false>
  __device__ PAR_DETAIL_INLINE T reduce(position first, position count, dealing how = dealing::in_runs) const {
    const bool in_runs = !MayDeal || how == dealing::in_runs;
    position each = count;
    const unsigned warp = group_.member / lanes::width;
    if (group_.is_block) {
      const auto share = static_cast<std::uint64_t>(count - 1) >> (__ffs(static_cast<int>(group_.size)) - 6);
      const unsigned pass = lanes::width * (in_runs ? columns : 1);
      each = count > 0 ? position{1} << (64 - __clzll(static_cast<long long>(share | (pass - 1)))) : 0;
    }
    const position skipped = group_.is_block ? each * static_cast<position>(warp) : 0, rest = count - skipped;
    const position own = rest < each ? rest : each;
    T node = filler_;
    if (in_runs) node = in_lanes(first + skipped, own);
    if constexpr (MayDeal) {
      if (!in_runs) node = in_stripes(first + skipped, own, how == dealing::in_stripes);
    }
    if (!group_.is_block) return node;

    as_words<T>* const of_warps = nodes_of_warps<T>();
    if (lane_ == 0) of_warps[warp] = as_words<T>::of(node);
    __syncthreads();
    const bool exists = lane_ < group_.size / lanes::width && each * static_cast<position>(lane_) < count;
    return across(exists ? of_warps[lane_].value() : filler_, __popc(lanes::ballot(exists)));
  }

 private:
  __device__ PAR_DETAIL_INLINE T in_lanes(position first, position count) const {
    const auto width = static_cast<position>(width_), pass = width * columns;
    position run = (first >> (columns == 4 ? 2 : 0)) + static_cast<position>(lane_), left = count;
    typename stack_type::room room;
    stack_type stack(room, filler_);
    T own = filler_;
    if constexpr (rows > 1) {
#pragma unroll 1
      for (; left >= rows * pass && items_.can_unroll(); left -= rows * pass, run += rows * width) {
        cell<T> row[rows];
#pragma unroll
        for (int k = 0; k < rows; ++k) row[k].value = whole_run(run + k * width);
#pragma unroll
        for (int k = 0; k < rows; ++k) row[k].value = rules::any_order ? row[k].value : across(row[k].value, width_);
        const T node = join_four(row);
        if constexpr (rules::any_order) own = items_.combine(own, node);
        if constexpr (!rules::any_order) stack.push(items_, node, rows);
      }
    }
#pragma unroll 1
    for (; left > 0; left -= pass, run += width) {
      const int here = static_cast<int>(left < pass ? left : pass), mine = here - static_cast<int>(lane_) * columns;
      const T node = columns > 1 && mine >= columns && items_.can_unroll() ? whole_run(run) : part_of_run(run, mine);
      if constexpr (rules::any_order) own = items_.combine(own, node);
      if constexpr (!rules::any_order) stack.push(items_, across(node, (here - 1) / columns + 1));
    }
    if constexpr (rules::any_order)
      return across(own, width_);
    else
      return stack.finish(items_);
  }

  /// For a whole warp.
  __device__ PAR_DETAIL_INLINE T in_stripes(position first, position count, [[maybe_unused]] bool unrolls) const {
    constexpr int width = lanes::width;
    const auto lane = static_cast<position>(lane_);
    typename stack_type::room room;
    stack_type stack(room, filler_);
    T own = filler_;
    position done = 0;
    if constexpr (rules::commutes && rows > 1) {
#pragma unroll 1
      for (; unrolls && count - done >= 4 * width; done += 4 * width) {
        cell<T> row[4];
#pragma unroll
        for (int k = 0; k < 4; ++k) row[k].value = items_.template at<false>(first + done + lane + k * width);
        if constexpr (rules::any_order) own = items_.combine(own, join_four(row));
        if constexpr (!rules::any_order) stack.push(items_, across_four_rows(row), 4);
      }
    }
#pragma unroll 1
    for (; done < count; done += width) {
      const position left = count - done;
      const T node = lane < left ? items_.template at<true>(first + done + lane) : T(filler_);
      if constexpr (rules::any_order) own = items_.combine(own, node);
      if constexpr (!rules::any_order) stack.push(items_, across(node, left < width ? left : width));
    }
    if constexpr (rules::any_order)
      return across(own, width_);
    else
      return stack.finish(items_);
  }

  /// The node of four rows, each of which lies across the warp, for an operation that commutes. Neighbours trade rows
  /// first, so that it takes 8 shuffles and not 20.
  __device__ PAR_DETAIL_INLINE T across_four_rows(const cell<T>* row) const {
    const thread_group warp{};
    const auto trade = [&](const T& low, const T& high, unsigned half) {
      const bool upper = (lane_ & half) != 0;
      return items_.combine(upper ? T(high) : T(low), warp.swapped(upper ? T(low) : T(high), half));
    };
    T value = trade(trade(row[0].value, row[1].value, 1), trade(row[2].value, row[3].value, 1), 2);
#pragma unroll
    for (unsigned half = 4; half < lanes::width; half *= 2) value = items_.combine(value, warp.swapped(value, half));
    value = items_.combine(value, warp.swapped(value, 1));
    return items_.combine(value, warp.swapped(value, 2));
  }

  __device__ PAR_DETAIL_INLINE T join_four(const cell<T>* four) const {
    return items_.combine(items_.combine(four[0].value, four[1].value), items_.combine(four[2].value, four[3].value));
  }

  __device__ PAR_DETAIL_INLINE T whole_run(position run) const {
    cell<T> values[4];
#pragma unroll
    for (int k = 0; k < columns; ++k) values[k].value = items_.template at<false>(run * columns + k);
    return join_four(values);
  }

  /// It is a loop to keep the code short.
  __device__ PAR_DETAIL_INLINE T part_of_run(position run, int count) const {
    T node = filler_, third = filler_;
#pragma unroll 1
    for (int k = 0; k < columns && k < count; ++k) {
      T value = items_.template at<true>(run * columns + k);
      if (k == 3) value = items_.combine(third, value);
      if (k == 2 && count > 3) {
        third = value;
      } else {
        node = k == 0 ? value : items_.combine(node, value);
      }
    }
    return node;
  }

  /// The node of the first `count` lanes. The others hold the filler.
  __device__ PAR_DETAIL_INLINE T across(const T& value, unsigned count) const {
    if (width_ == 1) return value;
    return group_.is_block || lanes::are_together() ? across(value, count, {}) : across(value, count, group_);
  }

  __device__ PAR_DETAIL_INLINE T across(T value, [[maybe_unused]] unsigned count, const thread_group& among) const {
#pragma unroll
    for (unsigned half = 1; half < lanes::width; half *= 2) {
      if (half >= width_) continue;
      const T other = among.swapped(value, half);
      if constexpr (rules::commutes) {
        value = items_.combine(value, other);
      } else {
        const bool upper = (lane_ & half) != 0, has_right = ((lane_ | half) & ~(half - 1)) < count;
        const T left = upper ? T(other) : T(value), right = upper ? T(value) : T(other);
        value = has_right ? items_.combine(left, right) : left;
      }
    }
    return value;
  }

  const Items& items_;
  const T filler_;
  const thread_group group_;
  const unsigned width_, lane_;
};
#endif

}  // namespace par::detail
