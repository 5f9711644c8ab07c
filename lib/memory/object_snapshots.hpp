// Copies of a graph's objects, to find out which of them the host has changed.
//
// Protecting the objects' pages would cost less, but needs a signal handler, and fails system calls that write there.
#pragma once

#include <par/detail/memory/shared_node.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <vector>

namespace par::detail {

/// The host may keep a reference to an object, and write through it at any time. Even a const one may have a mutable
/// member, and a constructor that stored its `this`. Only a comparison shows that. It reads the object's own bytes, in
/// parallel, and so costs far less than packing the object again.
class object_snapshots : immovable {
 public:
  /// A snapshot's number, for an object that has none.
  static constexpr std::uint32_t none = UINT32_MAX;

  ~object_snapshots() { release_addresses(); }

  /// Copies the object as it is now. `number` is that of its former snapshot, and is set if that is `none`.
  void take(std::uint32_t& number, const shared_node& node, std::uint32_t part);
  void drop(std::uint32_t number);
  void clear();

  /// Keeps a node's address from being used again while a snapshot may have it. A pointer to a new object at that
  /// address would have the same bytes as the one that it replaced.
  void hold_address(shared_node& node);
  void release_addresses() noexcept;

  /// The parts whose objects differ from their snapshots.
  std::vector<std::uint32_t> changed_parts();

 private:
  struct snapshot {
    /// Null once it is dropped.
    const std::byte* object;
    void* copy;
    std::size_t bytes;
    std::uint32_t part;
  };

  // Neither of these copies its contents as it grows.
  std::deque<snapshot> all_;
  std::pmr::monotonic_buffer_resource copies_{std::pmr::new_delete_resource()};
  std::vector<shared_node*> held_;
};

}  // namespace par::detail
