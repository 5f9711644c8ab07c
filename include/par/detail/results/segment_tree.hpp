// The tree of segment_loop.hpp, for every device.
#pragma once

#include <par/assert.hpp>
#include <par/config.hpp>
#include <par/detail/launch/signature.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/detail/results/segment_loop.hpp>

#include <cstdint>
#include <type_traits>

namespace par::detail {

/// If `first == last`, both values are that segment's. A node with no items has `first == -1`.
template <class T>
struct segment_node {
  T head, tail;
  int first, last;
};

/// A message that a GPU can put together.
class short_text {
 public:
  PAR_FN short_text& operator<<(const char* part) {
    while (*part != '\0') letters_[length_++] = *part++;
    letters_[length_] = '\0';
    return *this;
  }

  PAR_FN short_text& operator<<(index_t number) {
    if (number < 0) *this << "-";
    const auto size = number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
    std::uint64_t unit = 1;
    while (size / unit >= 10) unit *= 10;
    for (; unit > 0; unit /= 10) letters_[length_++] = static_cast<char>('0' + size / unit % 10);
    return *this << "";
  }

  PAR_FN const char* get() const { return letters_; }

 private:
  char letters_[192];
  int length_ = 0;
};

/// Leaves room to round an offset up to a whole batch of runs, and to take the distance between two.
inline constexpr index_t farthest_offset = index_t{1} << 61;

PAR_FN PAR_DETAIL_OUT_OF_LINE inline void refuse_offsets(index_t segment, index_t begin, index_t end) {
  short_text why;
  why << "segment " << segment << " runs from offset " << begin << " to " << end;
  if (begin > end) {
    fail_assertion("offsets[s] <= offsets[s + 1]", (why << ", but offsets must not decrease").get(), __FILE__,
                   __LINE__);
  } else if (begin < -farthest_offset || end > farthest_offset) {
    fail_assertion("offsets fit", (why << ", but offsets must lie within 2^61 of 0").get(), __FILE__, __LINE__);
  } else {
    fail_assertion("k fits", (why << ", which the body's second parameter cannot hold; make it a par::index_t").get(),
                   __FILE__, __LINE__);
  }
}

template <class Closure>
class segment_tree {
 public:
  using value_type = typename Closure::value_type;
  using node = segment_node<value_type>;
  using item_type = index_type_of<Closure, 2, 1>;
  /// Wide enough for the arithmetic of a run, in which the compiler then sees aligned items.
  using counter = std::conditional_t<std::is_same_v<item_type, int>, int, index_t>;
  static constexpr bool has_result = !std::is_same_v<value_type, nothing>;

  /// A segment, and where it ends.
  struct cursor {
    int segment;
    index_t end;
  };

  /// It works on the segments from `first` up to `last`, and reads the offsets of no later ones.
  PAR_FN PAR_DETAIL_INLINE segment_tree(const Closure& body, index_t first, index_t last, std::uint32_t zero = 0)
      : body_(body), first_(static_cast<int>(first)), last_(static_cast<int>(last)), zero_(zero) {}

  PAR_FN PAR_DETAIL_INLINE int first() const { return first_; }
  PAR_FN PAR_DETAIL_INLINE int last() const { return last_; }
  PAR_FN PAR_DETAIL_INLINE index_t offset(int number) const {
    return static_cast<index_t>(body_.operation.offsets[number]);
  }
  PAR_FN PAR_DETAIL_INLINE item_range items() const {
    const index_t begin = offset(first_), end = offset(last_), origin = offset(0) & -index_t{segment_run};
    if (first_ == 0) return {begin, end, origin};
    // A piece starts on a node that is no shorter than itself. The sums wrap around, since the offsets may be wrong.
    const auto bits = [](index_t value) { return static_cast<std::uint64_t>(value); };
    std::uint64_t within_node = (bits(end) - bits(begin)) | (segment_run - 1);
    for (int shift = 1; shift < 64; shift *= 2) within_node |= within_node >> shift;
    return {begin, end, static_cast<index_t>(bits(begin) - ((bits(begin) - bits(origin)) & within_node))};
  }
  PAR_FN PAR_DETAIL_INLINE node none() const { return {body_.operation.identity, body_.operation.identity, -1, -1}; }

  /// False if the segment's offsets are wrong. An empty segment gets its result here.
  PAR_FN PAR_DETAIL_PASSES_ON bool check(int segment) const {
    const index_t begin = offset(segment), end = offset(segment + 1);
    if (begin == end) body_.operation.store_empty(segment);
    if (begin < -farthest_offset || end > farthest_offset) return false;
    return begin == end || (begin < end && begin >= lowest_index<item_type>() && end - 1 <= highest_index<item_type>());
  }
  PAR_FN void refuse(int segment) const { refuse_offsets(segment, offset(segment), offset(segment + 1)); }

  /// The segment of an item, from `low` to `high`. The search ends even if the offsets are wrong.
  PAR_FN PAR_DETAIL_INLINE int bisect(index_t item, int low, int high) const {
    return first_not(low, high, [&](int segment) { return offset(segment + 1) <= item; });
  }

  /// Each step loads seven offsets at once, since a GPU waits as long for one.
  PAR_FN PAR_DETAIL_INLINE int segment_of(index_t item) const {
    constexpr int ways = 8;
    int low = first_, high = last_ - 1;
    while (high - low >= ways) {
      const int step = (high - low) / ways;
      int passed = 0;
      for (int k = 1; k < ways; ++k) passed += offset(low + k * step) <= item ? 1 : 0;
      low += passed * step;
      if (passed < ways - 1) high = low + step - 1;
    }
    return bisect(item, low, high);
  }
  PAR_FN PAR_DETAIL_INLINE cursor cursor_at(int segment) const { return {segment, offset(segment + 1)}; }

  /// Moves the cursor to the item's segment. The search gallops, so any number of empty segments is quickly passed.
  PAR_FN PAR_DETAIL_INLINE void advance(cursor& at, index_t item) const {
    if (item < at.end) [[likely]]
      return;
    at = cursor_at(at.segment + 1);
    if (item < at.end) return;
    int low = at.segment + 1, high = low;
    for (unsigned step = 2; offset(high + 1) <= item; step *= 2) {
      low = high + 1;
      high = static_cast<unsigned>(last_ - low) > step ? low + static_cast<int>(step) - 1 : last_ - 1;
    }
    at = cursor_at(bisect(item, low, high));
  }

  PAR_FN PAR_DETAIL_PASSES_ON value_type value_at(int segment, counter item) const {
    value_type value = body_.value_at(static_cast<index_type_of<Closure, 2, 0>>(segment), static_cast<item_type>(item));
    if constexpr (PAR_DETAIL_DEVICE_PASS) keep_rounded(value, zero_);
    return value;
  }

  /// The part of a run that is among the items. `value(segment, item)` gives each.
  template <class Value>
  PAR_FN PAR_DETAIL_PASSES_ON node part_of_run(cursor& at, index_t run, item_range all, const Value& value) const {
    const index_t start = run * segment_run, end = all.end - start < segment_run ? all.end : start + segment_run;
    node made = none();
    for (index_t item = start < all.begin ? all.begin : start; item < end; ++item) {
      advance(at, item);
      value_type next = value(at.segment, item);
      if constexpr (!PAR_DETAIL_DEVICE_PASS) keep_rounded(next, 0);
      if (made.first < 0)
        made = {next, next, at.segment, at.segment};
      else
        take(made, at.segment, next);
    }
    return closed(made);
  }

  /// Joins two neighbouring nodes, and stores the segments that they complete. Only one thread may do that for each
  /// pair of nodes.
  PAR_FN PAR_DETAIL_PASSES_ON node combine(node left, node right) const {
    if (right.first < 0) return left;
    if (left.first < 0) return right;
    const bool left_is_one = left.first == left.last, right_is_one = right.first == right.last;
    if (left.last == right.first) {
      const value_type both = body_.combine(left.tail, right.head);
      if (left_is_one) left.head = both;
      if (right_is_one) right.tail = both;
      if (!left_is_one && !right_is_one) store(left.last, both);
    } else {
      if (!left_is_one) store(left.last, left.tail);
      if (!right_is_one) store(right.first, right.head);
    }
    return {left.head, right.tail, left.first, right.last};
  }

  PAR_FN PAR_DETAIL_PASSES_ON void finish(const node& root) const {
    if (root.first >= 0) store(root.first, root.head);
    if (root.last != root.first) store(root.last, root.tail);
  }

#if PAR_DETAIL_GPU_COMPILER
  /// The value of a whole run inside one segment. `run` is its first item, divided by 8.
  __device__ PAR_DETAIL_INLINE value_type run_inside(int segment, counter run) const {
    value_type total = value_at(segment, run * segment_run);
#pragma unroll
    for (int k = 1; k < segment_run; ++k) total = body_.combine(total, value_at(segment, run * segment_run + k));
    return total;
  }

  /// A whole run whose first `cut` items are in one segment, and the rest in another. It needs no branches.
  __device__ PAR_DETAIL_INLINE node run_across(int first, int last, int cut, counter run) const {
    cell<value_type> values[segment_run];
#pragma unroll
    for (int k = 0; k < segment_run; ++k) values[k].value = value_at(k < cut ? first : last, run * segment_run + k);
    return node_across(values, first, last, cut);
  }

  __device__ PAR_DETAIL_INLINE node node_across(const cell<value_type>* values, int first, int last, int cut) const {
    node made{values[0].value, values[0].value, first, last};
#pragma unroll
    for (int k = 1; k < segment_run; ++k) {
      made.tail = k == cut ? values[k].value : body_.combine(made.tail, values[k].value);
      if (k < cut) made.head = made.tail;
    }
    return made;
  }

  /// Any whole run. Its segments are found first, so that its loads are in flight together.
  __device__ PAR_DETAIL_INLINE node whole_run(cursor& at, counter run) const {
    int segments[segment_run];
    cell<value_type> values[segment_run];
    const index_t start = index_t{run} * segment_run;
    int inside = 0;
#pragma unroll
    for (int k = 0; k < segment_run; ++k) {
      if (k >= inside) {
        advance(at, start + k);
        inside = static_cast<int>(at.end - start < segment_run ? at.end - start : segment_run);
      }
      segments[k] = at.segment;
    }
#pragma unroll
    for (int k = 0; k < segment_run; ++k) values[k].value = value_at(segments[k], run * segment_run + k);
    node made{values[0].value, values[0].value, segments[0], segments[0]};
#pragma unroll
    for (int k = 1; k < segment_run; ++k) take(made, segments[k], values[k].value);
    return closed(made);
  }
#endif

  PAR_FN PAR_DETAIL_PASSES_ON const Closure& body() const { return body_; }

 private:
  PAR_FN PAR_DETAIL_PASSES_ON void store(int segment, const value_type& value) const {
    // After a GPU thread has failed, others get anything in place of its nodes.
    if (static_cast<unsigned>(segment) < static_cast<unsigned>(last_)) body_.operation.store(body_, segment, value);
  }

  /// The head is set once its segment has ended.
  PAR_FN PAR_DETAIL_PASSES_ON void take(node& made, int segment, const value_type& value) const {
    if (segment == made.last) {
      made.tail = body_.combine(made.tail, value);
      return;
    }
    if (made.first == made.last)
      made.head = made.tail;
    else
      store(made.last, made.tail);
    made.tail = value;
    made.last = segment;
  }

  PAR_FN PAR_DETAIL_INLINE static node closed(node made) {
    if (made.first == made.last) made.head = made.tail;
    return made;
  }

  const Closure& body_;
  int first_, last_;
  std::uint32_t zero_;
};

}  // namespace par::detail
