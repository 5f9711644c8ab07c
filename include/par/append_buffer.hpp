// A list that the indices of a loop add to.
#pragma once

#include <par/array.hpp>
#include <par/array_operations.hpp>
#include <par/assert.hpp>
#include <par/atomic.hpp>
#include <par/config.hpp>
#include <par/view.hpp>

#include <source_location>

namespace par {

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
    PAR_ASSERT(place < capacity(), "an append_buffer is full; give it a larger capacity, or clear() it between loops");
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
  void clear(std::source_location where = std::source_location::current()) const {
    pushed_.template fill<Loops>(0, where);
  }

 private:
  array<T> room_;
  /// Counts the refused items too.
  array<index_t> pushed_;
};

}  // namespace par
