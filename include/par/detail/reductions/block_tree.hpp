// How the threads of a GPU block combine one node of a reduction's tree.
#pragma once

#include <par/config.hpp>
#include <par/detail/device/lanes.hpp>
#include <par/detail/reductions/reduction.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstdint>
#include <cstring>

#if PAR_DETAIL_GPU_COMPILER
namespace par::detail {

template <class T>
struct as_words {
  static constexpr int count = words_in(sizeof(T));
  std::uint32_t word[count];

  __device__ PAR_DETAIL_INLINE static as_words of(const T& value) {
    as_words all;
    all.word[count - 1] = 0;
    memcpy(all.word, &value, sizeof(T));
    return all;
  }

  __device__ PAR_DETAIL_INLINE T value() const {
    cell<T> whole;
    memcpy(static_cast<void*>(&whole.value), word, sizeof(T));
    return whole.value;
  }

  /// The value with `Change(word, operand)` in place of each word.
  template <std::uint32_t (*Change)(std::uint32_t, unsigned)>
  __device__ PAR_DETAIL_INLINE static T changed(const T& value, unsigned operand) {
    as_words all = of(value);
#pragma unroll 64
    for (int k = 0; k < count; ++k) all.word[k] = Change(all.word[k], operand);
    return all.value();
  }
};

/// Leaves a value for the host, which watches the mailbox for words with that stamp.
template <class T>
__device__ PAR_DETAIL_INLINE void post_value(volatile std::uint64_t* mailbox, std::uint32_t stamp, const T& value) {
  const auto all = as_words<T>::of(value);
  for (int k = 0; k < all.count; ++k) mailbox[k] = std::uint64_t{stamp} << 32 | all.word[k];
}

/// A `Source` has `at<Whole>(first, run, column)`: the value at `first + run * columns + column`. `Whole` is for the
/// unrolled path, which a source with several rows allows by `can_unroll()`.
/// A `padded` one can be read past its end.
/// Every thread of the block must call `reduce`.
template <class Closure>
class block_tree {
  using T = typename Closure::value_type;
  static_assert(lanes::width == reduction_lanes);
  static constexpr unsigned warps = reduction_block / lanes::width;

 public:
  __device__ PAR_DETAIL_INLINE block_tree(const Closure& closure, const T& filler)
      : closure_(closure), filler_(filler), lane_(threadIdx.x % lanes::width) {}

  /// Thread 0 gets the node of the block's positions from `first`, without those from `end` on.
  template <class Source>
  __device__ PAR_DETAIL_INLINE T reduce(const Source& source, index_t first, index_t end, unsigned passes) const {
    const unsigned warp = threadIdx.x / lanes::width, most = warps * passes * span_of<Source>;
    const auto count = static_cast<unsigned>(end - first < most ? end - first : most);
    // The positions under each warp's value.
    const unsigned each = (Source::rows > 1 ? lanes::width : passes) * span_of<Source>;
    const unsigned skipped = warp * each, rest = count > skipped ? count - skipped : 0, own = rest < each ? rest : each;
    cell<T> node;
    if constexpr (Source::rows > 1) {
      const as_words<T>* const spans = reduce_spans(source, first, count);
      const unsigned mine = (own + span_of<Source> - 1) / span_of<Source>;
      node.value = across_lanes(spans[lane_ < mine ? threadIdx.x : 0].value(), mine);
    } else {
      node.value = reduce_warp(source, first + skipped, own);
    }
    const unsigned used = (count - 1) / each + 1;
    if (lane_ == 0) of_warps()[warp] = as_words<T>::of(node.value);
    __syncthreads();
    const T all = warp == 0 ? across_lanes(of_warps()[lane_ < used ? lane_ : 0].value(), used) : filler_;
    __syncthreads();
    return all;
  }

 private:
  /// The positions that a warp takes in one pass.
  template <class Source>
  static constexpr unsigned span_of = lanes::width * Source::rows * Source::columns;

  __device__ PAR_DETAIL_INLINE static as_words<T>* of_warps() {
    __shared__ as_words<T> values[warps];
    return values;
  }

  __device__ PAR_DETAIL_INLINE T join(const T& left, const T& right, bool has_right) const {
    return has_right ? closure_.combine_on_device(left, right) : left;
  }

  __device__ PAR_DETAIL_INLINE static T swapped(const T& value, unsigned mask) {
    return as_words<T>::template changed<lanes::swap>(value, mask);
  }

  /// Where the right half starts, in the node of `2 * half` items that holds `item`.
  __device__ PAR_DETAIL_INLINE static unsigned right_of(unsigned item, unsigned half) {
    return (item | half) & ~(half - 1);
  }

  /// Lane 0 gets the node of the first `count` lanes.
  __device__ PAR_DETAIL_INLINE T across_lanes(T value, unsigned count) const {
#pragma unroll 1
    for (unsigned half = 1; half < count; half *= 2) {
      value = join(value, swapped(value, half), right_of(lane_, half) < count);
    }
    return value;
  }

  /// Warps take spans in turn, so that the block reads memory in order. Each span's node goes to shared memory.
  template <class Source>
  __device__ PAR_DETAIL_INLINE const as_words<T>* reduce_spans(const Source& source, index_t first,
                                                               unsigned count) const {
    __shared__ as_words<T> nodes[warps * most_reduction_passes];
#pragma unroll 1
    for (unsigned at = threadIdx.x / lanes::width * span_of<Source>; at < count; at += warps * span_of<Source>) {
      const T node = reduce_span(source, first + at, count - at);
      if (lane_ == 0) nodes[at / span_of<Source>] = as_words<T>::of(node);
    }
    __syncthreads();
    return nodes;
  }

  /// A warp takes adjacent spans, and keeps each one's node in a lane, where a value of any size fits.
  template <class Source>
  __device__ PAR_DETAIL_INLINE T reduce_warp(const Source& source, index_t first, unsigned count) const {
    constexpr unsigned span = span_of<Source>;
    T kept = filler_;
    unsigned pass = 0;
#pragma unroll 1
    for (; pass * span < count; ++pass, first += span) {
      const T node = reduce_span(source, first, count - pass * span);
      const T shared = as_words<T>::template changed<lanes::read>(node, 0);
      if (lane_ == pass) kept = shared;
    }
    return across_lanes(kept, pass);
  }

  template <class Source>
  __device__ PAR_DETAIL_INLINE T reduce_span(const Source& source, index_t first, unsigned count) const {
    if constexpr (Source::rows == 1) {
      const unsigned runs = (count - 1) / Source::columns + 1;
      return across_lanes(reduce_run<false>(source, first, lane_, count), runs < lanes::width ? runs : lanes::width);
    } else {
      cell<T> rows[Source::rows];
      if (count >= span_of<Source> && source.can_unroll()) {
#pragma unroll
        for (int row = 0; row < Source::rows; ++row) {
          rows[row].value = reduce_run<true>(source, first, row * lanes::width + lane_, count);
        }
        return across_rows<true>(rows, 0);
      }
      // For the last warp of a launch, and for bodies that can fail. It is a loop to keep the code short.
#pragma unroll 1
      for (int row = 0; row < Source::rows; ++row) {
#pragma unroll
        for (int k = 1; k < Source::rows; ++k) rows[k - 1].value = row == 0 ? filler_ : rows[k].value;
        rows[Source::rows - 1].value = reduce_run<false>(source, first, row * lanes::width + lane_, count);
      }
      return across_rows<false>(rows, (count - 1) / Source::columns + 1);
    }
  }

  /// One thread's adjacent positions.
  template <bool Whole, class Source>
  __device__ PAR_DETAIL_INLINE T reduce_run(const Source& source, index_t first, unsigned run, unsigned count) const {
    constexpr int columns = Source::columns;
    cell<T> values[columns];
#pragma unroll
    for (int column = 0; column < columns; ++column) {
      const bool exists = Whole || run * columns + column < count;
      values[column].value = exists || Source::padded ? source.template at<Whole>(first, run, column) : T(filler_);
      if (Source::padded && !exists) values[column].value = filler_;
    }
#pragma unroll
    for (int half = 1; half < columns; half *= 2) {
#pragma unroll
      for (int k = 0; k < columns; k += 2 * half) {
        values[k].value = join(values[k].value, values[k + half].value, Whole || run * columns + k + half < count);
      }
    }
    return values[0].value;
  }

  /// Lane 0 gets the node of the first `runs` values, where a row's values lie across the lanes.
  /// Neighbours begin by trading rows, so that each shuffle serves two of them.
  template <bool Whole, int Rows>
  __device__ PAR_DETAIL_INLINE T across_rows(cell<T> (&rows)[Rows], unsigned runs) const {
#pragma unroll
    for (unsigned half = 1; half < Rows; half *= 2) {
      const bool upper = (lane_ & half) != 0;
#pragma unroll
      for (unsigned k = 0; k < Rows; k += 2 * half) {
        const T low = rows[k].value, high = rows[k + half].value, got = swapped(upper ? T(low) : T(high), half);
        const unsigned row = k + lane_ % (2 * half);
        rows[k].value = join(upper ? T(got) : T(low), upper ? T(high) : T(got),
                             Whole || row * lanes::width + right_of(lane_, half) < runs);
      }
    }
    T value = rows[0].value;
    const unsigned row = lane_ % Rows;
#pragma unroll
    for (unsigned half = Rows; half < lanes::width; half *= 2) {
      value = join(value, swapped(value, half), Whole || row * lanes::width + right_of(lane_, half) < runs);
    }
#pragma unroll
    for (unsigned half = 1; half < Rows; half *= 2) {
      value = join(value, swapped(value, half), Whole || right_of(row, half) * lanes::width < runs);
    }
    return value;
  }

  const Closure& closure_;
  /// Stands where there is no position. It never reaches a result.
  const T& filler_;
  unsigned lane_;
};

}  // namespace par::detail
#endif
