// The stage of `append_to`. Items are buffered, and take their places in the list hundreds at a time, because every
// atomic on the list's one counter waits for all the others.
#pragma once

#include <par/assert.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/counters/raw_list.hpp>
#include <par/detail/launch/stage.hpp>
#include <par/detail/reductions/tree.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#define PAR_DETAIL_FULL_BUFFER "an append_buffer is full; give it a larger capacity, or clear() it between loops"

namespace par::detail {

/// `Appender` has the members `memory_` and `raw()`, a raw_list. A GPU's stage starts with `fixed()`, which does not
/// grow. On a GPU each thread has a column of shared memory for its items. Once any column is nearly full, the warp's
/// lanes empty theirs together.
template <class Appender, class T>
class list_stage : public basic_stage {
  struct host_buffer {
    static constexpr index_t most = 8192 / sizeof(T) + 1;
    index_t count;
    cell<T> items[most];
  };

 public:
  static stage_request request(Appender& of) {
    stage_request wanted{&of.memory_};
    wanted.host_bytes = sizeof(host_buffer);
    // With shorter columns, a loop that appends half its indices waits for the counter. Longer ones leave room for too
    // few blocks.
    wanted.shared_bytes_each = (sizeof(T) <= 4 ? 32 : sizeof(T) <= 8 ? 20 : 12) * sizeof(T);
    if (sizeof(T) <= 64 && alignof(T) <= 16) wanted.least_shared_bytes_each = unrolled_run * sizeof(T);
    wanted.close_on_host = [](const void* argument, std::byte* const* buffers, int count, index_t, index_t) {
      for (int k = 0; k < count; ++k) {
        flush(*reinterpret_cast<host_buffer*>(buffers[k]), static_cast<const Appender*>(argument)->raw());
      }
    };
    wanted.argument = &of;
    return wanted;
  }

  /// For an appender that has a stage.
  PAR_FN PAR_DETAIL_INLINE static void push(const Appender& of, const T& item) {
#if PAR_DETAIL_DEVICE_PASS
    static_cast<list_stage*>(of.memory_.start)->hold(item);
#else
    auto& own = *reinterpret_cast<host_buffer*>(of.memory_.host_buffer());
    ::new (static_cast<void*>(&own.items[own.count].value)) T(item);
    if (++own.count == host_buffer::most) [[unlikely]]
      flush(own, of.raw());
#endif
  }

  /// For a list that grows. If memory has ended, the list's owner finds that out afterwards.
  PAR_FN PAR_DETAIL_INLINE static void store(const raw_list& list, index_t place, const T& item) {
    grow_to(list, place);
    if (T* const room = room_at<T>(list, place)) ::new (static_cast<void*>(room)) T(item);
  }

#if PAR_DETAIL_GPU_COMPILER
  /// For a kernel that goes through several lists that grow. All of a warp's lanes call the first.
  __device__ PAR_DETAIL_INLINE static void empty(const Appender& own) {
    static_cast<list_stage*>(own.memory_.start)->spill_together();
  }
  __device__ PAR_DETAIL_INLINE static void redirect(const Appender& own, const raw_list& list) {
    static_cast<list_stage*>(own.memory_.start)->list_ = list;
  }

  __device__ PAR_DETAIL_INLINE void open(Appender& own, unsigned /*owner*/) {
    own.memory_.start = this;
    list_ = own.fixed();
    row_bytes_ = opaque(threads_in_block() * unsigned{sizeof(T)});
    next_ = top_ = own.memory_.shared_offset + thread_in_block() * unsigned{sizeof(T)};
    const unsigned rows = own.memory_.shared_bytes / row_bytes_;
    has_column_ = rows > 0;
    last_start_ = opaque(top_ + (has_column_ ? rows - unrolled_run : 0) * row_bytes_);
  }

  __device__ PAR_DETAIL_INLINE static void notify(const Appender& own, stage_event event) {
    auto* const stage = static_cast<list_stage*>(own.memory_.start);
    if (event == stage_event::run_begins) return stage->make_room();
    stage->is_muted_ = event == stage_event::muted;
  }

  __device__ PAR_DETAIL_INLINE void close(const gpu_box& box) {
    spill_together();
    // A PAR_ASSERT would end the thread, and would mark the kernel as one that can fail, which runs more slowly.
    if (is_full_)
      describe_assertion(claim_record(box.tag, 0), "place < capacity()", PAR_DETAIL_FULL_BUFFER, __FILE__, __LINE__);
  }
#endif

 private:
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_OUT_OF_LINE static void flush(host_buffer& own, raw_list list) {
    const index_t count = own.count;
    own.count = 0;
    if (count == 0) return;
    const index_t place = take_step<add>(*list.pushed, count), room = list.capacity - place;
    const index_t fitting = count < room ? count : room > 0 ? room : 0;
    if (fitting > 0) memcpy(list.items + place * sizeof(T), own.items, fitting * sizeof(T));
    PAR_ASSERT(count <= room || list.segments != nullptr, PAR_DETAIL_FULL_BUFFER);
    for (index_t k = fitting; k < count; ++k) store(list, place + k, own.items[k].value);
  }

#if PAR_DETAIL_GPU_COMPILER
  __device__ PAR_DETAIL_INLINE void hold(const T& item) {
    if (is_muted_) return;
    if (!in_wide_kernel() && !has_column_) return push_alone(item);
    // The compiler drops this test where a run pushes no more items than it has indices.
    if (since_room_ == unrolled_run) make_room();
    ++since_room_;
    ::new (static_cast<void*>(shared_at<T>(next_))) T(item);
    next_ += row_bytes_;
  }

  /// For `unrolled_run` more items.
  __device__ PAR_DETAIL_INLINE void make_room() {
    const bool is_due = next_ > last_start_;
    if (lanes::are_together() ? lanes::ballot(is_due) != 0 : is_due) spill();
    since_room_ = 0;
  }

  __device__ PAR_DETAIL_INLINE void push_alone(const T& item) {
    const index_t place = take_step<add>(*list_.pushed, index_t{1});
    if (list_.segments != nullptr) return store(list_, place, item);
    if (place < list_.capacity) ::new (static_cast<void*>(list_.items + place * sizeof(T))) T(item);
    is_full_ |= place >= list_.capacity;
  }

  __device__ PAR_DETAIL_INLINE void spill_together() { lanes::sync(~0U), spill(); }

  __device__ PAR_DETAIL_INLINE void spill() {
    is_full_ |= list_.segments != nullptr ? spill_columns<true>(list_, top_, next_, row_bytes_)
                                          : spill_columns<false>(list_, top_, next_, row_bytes_);
    next_ = top_;
  }

  /// Returns the first of `count` new places, for which a list that grows then has room.
  template <bool Grows>
  __device__ PAR_DETAIL_INLINE static index_t take_places(const raw_list& list, unsigned count) {
    const index_t first = take_step<add>(*list.pushed, index_t{count});
#pragma unroll 1
    for (index_t place = first; Grows && place < first + count; place = end_of_segment(list, place))
      grow_to(list, place);
    return first;
  }

  template <bool Grows>
  __device__ PAR_DETAIL_INLINE static void move_item(const raw_list& list, index_t place, std::uint32_t from) {
    T* const room = Grows ? room_at<T>(list, place) : reinterpret_cast<T*>(list.items) + place;
    if (Grows ? room != nullptr : place < list.capacity) ::new (static_cast<void*>(room)) T(*shared_at<T>(from));
  }

  /// Moves columns to the list, and returns whether that has refused any item. A whole warp needs one atomic, and goes
  /// row by row so that its stores coalesce. Lanes that have parted each move their own: see lanes::are_together.
  template <bool Grows>
  __device__ PAR_DETAIL_OUT_OF_LINE static bool spill_columns(raw_list list, std::uint32_t at, std::uint32_t end,
                                                              std::uint32_t row_bytes) {
    const unsigned count = (end - at) / row_bytes;
    if (!lanes::are_together()) {
      if (count == 0) return false;
      index_t place = take_places<Grows>(list, count);
#pragma unroll 1
      for (; at < end; at += row_bytes) move_item<Grows>(list, place++, at);
      return !Grows && place > list.capacity;
    }

    unsigned total = 0;
#pragma unroll
    for (unsigned bit = 1; bit <= 32; bit *= 2) total += bit * __popc(lanes::ballot((count & bit) != 0));
    if (total == 0) return false;
    const unsigned group = lanes::ballot(true), below = group & ((1U << thread_in_block() % lanes::width) - 1);
    const unsigned leader = __ffs(static_cast<int>(group)) - 1;
    index_t first = below == 0 ? take_places<Grows>(list, total) : 0;
    first = lanes::read(static_cast<std::uint32_t>(first), leader) |
            index_t{lanes::read(static_cast<std::uint32_t>(first >> 32), leader)} << 32;
#pragma unroll 1
    for (unsigned done = 0, holders = 0; (holders = lanes::ballot(at < end)) != 0; at += row_bytes) {
      if (at < end) move_item<Grows>(list, first + done + __popc(holders & below), at);
      done += __popc(holders);
    }
    return !Grows && first + total > list.capacity;
  }

  raw_list list_;
  /// Offsets in shared memory, in this thread's column. A row has an item of each of the block's threads.
  std::uint32_t top_, next_, last_start_, row_bytes_;
  int since_room_ = 0;
  bool has_column_, is_muted_ = false, is_full_ = false;
#endif
};

}  // namespace par::detail
