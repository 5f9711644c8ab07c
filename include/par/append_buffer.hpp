// A list that the indices of a loop add to.
#pragma once

#include <par/array.hpp>
#include <par/array_operations.hpp>
#include <par/assert.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/counters/gathering.hpp>
#include <par/detail/reductions/tree.hpp>
#include <par/view.hpp>

#include <cstddef>
#include <source_location>

#define PAR_DETAIL_FULL_BUFFER "an append_buffer is full; give it a larger capacity, or clear() it between loops"

namespace par {

template <class T>
class appender;

/// Room for a fixed number of items. It is a handle: copies share the items.
template <class T>
class append_buffer {
 public:
  using value_type = T;

  append_buffer() : append_buffer(0) {}
  template <detail::integer Count>
  explicit append_buffer(Count capacity) : room_(par::empty<T>(capacity)), pushed_(1) {}

  /// Returns the item's place. A full buffer keeps what it has, and the loop fails with a par::kernel_error.
  PAR_FN PAR_DETAIL_INLINE index_t push_back(const T& item) const {
    const index_t place = par::atomic_add(pushed_[0], 1);
    PAR_ASSERT(place < capacity(), PAR_DETAIL_FULL_BUFFER);
#if !PAR_DETAIL_DEVICE_PASS
    // A few items from the host must not bring the whole capacity there.
    const detail::reference& room = reference_of(room_);
    if (room.owner != nullptr && detail::should_write_alone(room)) return room_.set(place, item), place;
#endif
    room_[place] = item;
    return place;
  }

  PAR_FN index_t capacity() const { return room_.size(); }

  // From the host

  index_t size() const {
    const index_t pushed = pushed_.get(0);
    return pushed < capacity() ? pushed : capacity();
  }
  bool empty() const { return size() == 0; }

  /// The items so far, in no order.
  view<T> items() const { return room_.slice(0, size()); }

  template <class Loops = detail::array_loops>
  void clear(std::source_location where = PAR_DETAIL_HERE) const {
    pushed_.template fill<Loops>(0, where);
  }

 private:
  friend detail::host_stage<appender<T>>;
#if PAR_DETAIL_GPU_COMPILER
  friend detail::gpu_stage<appender<T>>;
#endif

  array<T> room_;
  /// Counts the refused items too.
  array<index_t> pushed_;
};

/// What a body gets for `append_to(buffer)`. Its items have their places once the loop is done.
template <class T>
class appender {
 public:
  using value_type = T;

  explicit appender(const append_buffer<T>& buffer) : buffer_(buffer) {}

  PAR_FN PAR_DETAIL_INLINE void push_back(const T& item) const {
#if PAR_DETAIL_DEVICE_PASS
    if (stage_ != nullptr && static_cast<detail::gpu_stage<appender>*>(stage_)->hold(item)) return;
#else
    if (stage_ != nullptr) return static_cast<detail::host_stage<appender>*>(stage_)->hold(item);
#endif
    buffer_.push_back(item);
  }

 private:
  friend detail::host_stage<appender>;
#if PAR_DETAIL_GPU_COMPILER
  friend detail::gpu_stage<appender>;
#endif

  append_buffer<T> buffer_;
  /// Without one, each item takes its place with an atomic.
  void* stage_ = nullptr;
};

/// An argument for a loop. It is many times faster than the buffer's own push_back.
template <class T>
[[nodiscard]] appender<T> append_to(const append_buffer<T>& buffer) {
  return appender<T>(buffer);
}

namespace detail {

template <class T>
inline constexpr bool is_gatherer<appender<T>> = true;

template <class T>
struct host_stage<appender<T>> {
  static table_facts facts_of(const appender<T>& /*argument*/) { return {}; }

  void open(appender<T>& own, void* /*copy*/) {
    own.stage_ = this;
    buffer_ = &own.buffer_;
  }

  PAR_DETAIL_INLINE void hold(const T& item) {
    memcpy(static_cast<void*>(&items_[count_]), &item, sizeof(T));
    if (++count_ == most) [[unlikely]]
      close();
  }

  PAR_DETAIL_OUT_OF_LINE void close() {
    const index_t count = std::exchange(count_, 0);
    if (count == 0) return;
    const index_t place = par::atomic_add(buffer_->pushed_[0], count), room = buffer_->capacity() - place;
    const auto bytes = static_cast<std::size_t>(count < room ? count : room) * sizeof(T);
    if (room > 0) memcpy(static_cast<void*>(&buffer_->room_[place]), items_, bytes);
    PAR_ASSERT(count <= room, PAR_DETAIL_FULL_BUFFER);
  }

 private:
  static constexpr index_t most = 8192 / sizeof(T) + 1;
  const append_buffer<T>* buffer_ = nullptr;
  index_t count_ = 0;
  cell<T> items_[most];
};

#if PAR_DETAIL_GPU_COMPILER
/// A turn's first item waits in registers. Then the block takes room for all of them with one atomic.
template <class T>
struct gpu_stage<appender<T>> {
  __device__ PAR_DETAIL_INLINE void open(const appender<T>& /*of*/, std::uint32_t& /*shared_byte*/,
                                         const gather_plan& /*plan*/) {
    own_warp() = {0, no_place};
  }

  __device__ PAR_DETAIL_INLINE void clear() {
#pragma unroll
    for (bool& each : is_held_) each = false;
  }

  __device__ PAR_DETAIL_INLINE appender<T> given(appender<T> own, int turn) {
    own.stage_ = this;
    turn_ = turn;
    return own;
  }

  __device__ PAR_DETAIL_INLINE bool hold(const T& item) {
    if (sizeof(T) > largest_held || is_held_[turn_]) return false;
    memcpy(static_cast<void*>(&items_[turn_]), &item, sizeof(T));
    return is_held_[turn_] = true;
  }

  template <int Turns, class Position>
  __device__ PAR_DETAIL_INLINE void pass_on(const appender<T>& of, const Position& position) {
    if constexpr (sizeof(T) > largest_held) return;
    const append_buffer<T>& buffer = of.buffer_;
    unsigned places[Turns], count = 0;
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) {
      const unsigned holders = lanes::ballot(is_held_[turn]);
      places[turn] = count + __popc(holders & ((1U << threadIdx.x % lanes::width) - 1));
      count += __popc(holders);
    }
    own_warp().count = count;
    __syncthreads();
    if (threadIdx.x == 0) take_room(buffer);
    __syncthreads();
    const index_t first = own_warp().first;
    lanes::sync(~0U);
    own_warp().first = no_place;
    int refused = -1;
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) {
      if (!is_held_[turn]) continue;
      if (first + places[turn] < buffer.capacity()) {
        memcpy(static_cast<void*>(&buffer.room_[first + places[turn]]), &items_[turn], sizeof(T));
      } else {
        refused = turn;
      }
    }
    if (refused < 0) return;
    // The thread goes on, so that the block's other items still get their places.
    running_position() = position(refused);
    report_assertion("place < capacity()", PAR_DETAIL_FULL_BUFFER, __FILE__, __LINE__);
  }

  __device__ void close(const appender<T>& /*of*/) {}

 private:
  static constexpr std::size_t largest_held = 32;
  static constexpr unsigned warps = largest_loop_block / lanes::width;
  /// What a warp finds if the thread that takes the room has failed.
  static constexpr index_t no_place = INT64_MAX / 2;

  struct warp_share {
    unsigned count;
    index_t first;
  };

  __device__ PAR_DETAIL_INLINE static warp_share* shares() {
    __shared__ warp_share all[warps];
    return all;
  }
  __device__ PAR_DETAIL_INLINE static warp_share& own_warp() { return shares()[threadIdx.x / lanes::width]; }

  __device__ PAR_DETAIL_INLINE static void take_room(const append_buffer<T>& buffer) {
    unsigned total = 0;
    for (unsigned warp = 0; warp < warps; ++warp) total += shares()[warp].count;
    if (total == 0) return;
    index_t place = par::atomic_add(buffer.pushed_[0], total);
    for (unsigned warp = 0; warp < warps; ++warp) {
      shares()[warp].first = place;
      place += shares()[warp].count;
      shares()[warp].count = 0;
    }
  }

  int turn_;
  bool is_held_[gathered_indices];
  cell<T> items_[gathered_indices];
};
#endif

}  // namespace detail
}  // namespace par
