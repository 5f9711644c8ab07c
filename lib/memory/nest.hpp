// A vector whose elements may hold vectors, to any depth. On the host each of those has its own memory. A device gets
// them all packed into one block: first the outer elements, and then the descendants of each in turn.
#pragma once

#include "memory/replica.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace par::detail {

class allocation;

class nest {
 public:
  nest(std::byte* elements, std::size_t count, std::size_t element_size)
      : elements_(elements), count_(count), element_size_(element_size) {}

  /// The bytes of the packed form. It also brings home the inner vectors that loops have used on their own.
  /// `locked` are the launch's allocations.
  std::size_t measure(bool loop_writes, std::span<allocation* const> locked);
  /// After measure().
  void upload(replica& to, device_queue& on) const;
  void download(const replica& from) const;
  /// For the simulator's guard: the elements of the inner vectors that have pages of their own, and no other owner.
  std::vector<std::span<std::byte>> inner_pages() const;

 private:
  /// The outer elements are cut into groups, which the pool's threads share.
  std::size_t group_size() const;
  template <class Visit>
  void for_each_group(std::size_t first, std::size_t last, const Visit& visit) const;
  /// Calls `move(buffer, first, last)` for runs of groups whose packed bytes fit a buffer.
  template <class Move>
  void for_each_batch(const Move& move) const;
  std::size_t outer_start(std::size_t group) const;

  std::byte* const elements_;
  const std::size_t count_, element_size_;
  /// Where each group's descendants start in the packed form, and then where that ends.
  std::vector<std::size_t> inner_starts_;
};

}  // namespace par::detail
