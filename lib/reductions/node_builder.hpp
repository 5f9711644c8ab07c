// Nodes of a reduction's tree, on one host thread.
#pragma once

#include "base/aligned_room.hpp"
#include "base/rounding.hpp"
#include "os/escape.hpp"

#include <par/detail/reductions/reduction.hpp>

#include <bit>
#include <cstring>

namespace par::detail {

/// A batch stays in the nearest cache between being stored and being combined.
inline constexpr std::size_t batch_bytes = 16384;

/// A `fill` for node_builder::build, whose items have been worked out already.
inline auto stored_in(const aligned_room& values) {
  return [&values](index_t first, index_t count, void* to) {
    std::memcpy(to, values.at(first), static_cast<std::size_t>(values.at(count) - values.at(0)));
    return count;
  };
}

/// An item is a row of `width` values, which belong to as many trees.
class node_builder {
 public:
  /// No node has more than `longest` items, and no item more than `widest` values.
  node_builder(const reduction_code& code, const void* closure, index_t longest, index_t widest = 1)
      : width(widest),
        code_(code),
        closure_(closure),
        batch_(std::min(longest, power_of_two_within(static_cast<index_t>(batch_bytes / code.value_size) / widest))),
        stack_(
            (2 * batch_ + 2 * static_cast<index_t>(std::bit_width(static_cast<std::uint64_t>(longest))) + 4) * widest,
            code.value_size) {}

  /// `fill(first, count, to)` writes some items, or fewer with the same root, and returns how many. The node lasts
  /// until the next call.
  template <class Fill>
  const std::byte* build(index_t first, index_t count, const Fill& fill) const {
    build_at(0, first, count, fill);
    return stack_.at(0);
  }

  /// Combines the node that was built last into `total`, on its right.
  void add_to(void* total) const {
    std::memcpy(stack_.at(1), stack_.at(0), code_.value_size);
    std::memcpy(stack_.at(0), total, code_.value_size);
    fold(0, 2);
    std::memcpy(total, stack_.at(0), code_.value_size);
  }

  index_t width;

 private:
  void fold(index_t depth, index_t count) const {
    // A failure under noexcept must not jump past this object's destructor.
    os::call_with_escape([&] {
      if (width == 1) return code_.fold(closure_, stack_.at(depth), count);
      code_.fold_rows(closure_, stack_.at(depth * width), count, width);
    });
  }

  template <class Fill>
  void build_at(index_t depth, index_t first, index_t count, const Fill& fill) const {
    if (count <= batch_) return fold(depth, fill(first, count, stack_.at(depth * width)));
    const index_t left = power_of_two_within(count - 1);
    build_at(depth, first, left, fill);
    build_at(depth + 1, first + left, count - left, fill);
    fold(depth, 2);
  }

  const reduction_code& code_;
  const void* closure_;
  index_t batch_;
  aligned_room stack_;
};

}  // namespace par::detail
