// A list that the indices of a loop add to.
#pragma once

#include <par/array.hpp>
#include <par/array_operations.hpp>
#include <par/assert.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/detail/base/here.hpp>
#include <par/detail/counters/list_stage.hpp>
#include <par/view.hpp>

#include <source_location>

namespace par {

template <class T>
class appender;

namespace detail {
template <class Job>
struct job_appender;
template <class T>
class vector_appender;
}  // namespace detail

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
  friend appender<T>;
  friend detail::vector_appender<T>;
  /// It has no arrays at all.
  explicit append_buffer(detail::nothing /*tag*/) {}

  array<T> room_;
  /// Counts the refused items too.
  array<index_t> pushed_;
};

/// What a body gets for `append_to`, and with `jobs`. Its items have their places once the loop, or the round,
/// is done.
template <class T>
class appender {
 public:
  using value_type = T;

  explicit appender(const append_buffer<T>& buffer) : buffer_(buffer) {}

#if !PAR_DETAIL_DEVICE_PASS
  // A body takes its appender by value. Copied number by number it stays in registers, while g++ would copy whole
  // structs again at every index.
  PAR_DETAIL_HOST_TWIN PAR_DETAIL_INLINE appender(const appender& other) noexcept
      : buffer_(other.buffer_),
        queue_(other.queue_),
        growing_{other.growing_.items, other.growing_.pushed, other.growing_.capacity, other.growing_.segments,
                 other.growing_.requests},
        memory_{other.memory_.start, other.memory_.shared_offset, other.memory_.shared_bytes} {}
  appender(appender&&) = default;
  appender& operator=(const appender&) = default;
  appender& operator=(appender&&) = default;
#endif

  PAR_FN PAR_DETAIL_INLINE void push_back(const T& item) const {
    if (memory_.start != nullptr) return stage::push(*this, item);
    if (grows()) return stage::store(raw(), par::atomic_add(*raw().pushed, 1), item);
    buffer_.push_back(item);
  }

 private:
  using stage = detail::list_stage<appender, T>;
  friend stage;
  friend detail::passing<appender>;
  friend detail::job_appender<T>;
  friend detail::vector_appender<T>;

  appender() : buffer_(detail::nothing{}) {}

  PAR_FN PAR_DETAIL_INLINE bool has_queue() const { return !PAR_DETAIL_DEVICE_PASS && queue_ != nullptr; }
  PAR_FN PAR_DETAIL_INLINE bool grows() const { return has_queue() || growing_.segments != nullptr; }
  PAR_FN PAR_DETAIL_INLINE detail::raw_list raw() const { return has_queue() ? *queue_ : grows() ? growing_ : fixed(); }
  PAR_FN PAR_DETAIL_INLINE detail::raw_list fixed() const {
    return {reinterpret_cast<std::byte*>(buffer_.room_.data()), buffer_.pushed_.data(), buffer_.capacity()};
  }

  append_buffer<T> buffer_;
  /// With `jobs`, off the GPU: the next round, which takes the items in the buffer's place.
  const detail::raw_list* queue_ = nullptr;
  /// For a vector: the buffer, with segments.
  detail::raw_list growing_;
  detail::stage_memory memory_;
};

template <class T>
struct detail::passing<appender<T>> {
  using stage = typename appender<T>::stage;
};

/// The memory of its stage overlaps no array.
template <class T>
inline constexpr bool pointer_free<appender<T>> = true;

/// An argument for a loop. It is many times faster than the buffer's own push_back.
template <class T>
[[nodiscard]] appender<T> append_to(const append_buffer<T>& buffer) {
  return appender<T>(buffer);
}

}  // namespace par
