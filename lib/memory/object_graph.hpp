// The shared objects that loops reach, and the vectors in them, as one device holds them.
//
// Each object and each vector is a *part*, with a place in the image. An update lists the parts that may have changed,
// places what those newly point to, and sends the differences. Every member needs the graphs' lock.
//
// For each class, a kernel constructs one object to show the GPU's pointers to its virtual tables. Nothing shows what a
// virtual call writes, so a checksum after each loop finds writes to the objects.
#pragma once

#include "memory/graph_image.hpp"
#include "memory/graph_vector.hpp"
#include "memory/members.hpp"
#include "memory/object_snapshots.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <source_location>
#include <span>
#include <unordered_map>
#include <vector>

namespace par::detail {

/// A pointer, or a vector with pointers, through which a launch reaches a graph.
struct graph_root {
  /// One of the two is empty.
  pointer_words pointer{};
  vector_words vector{};
  /// On the device, after an update.
  std::byte* address = nullptr;
};

/// What one launch asks of a graph.
struct graph_request {
  std::span<graph_root> roots;
  const std::source_location& where;
  /// The GPU module whose virtual tables the loop can use.
  const void* module;
  device_queue& on;
  /// The launch's own arrays.
  std::span<allocation* const> others;
};

std::recursive_mutex& graph_lock();
/// A graph that holds all that the roots reach, as it is now. It lasts while the lock is held.
object_graph& graph_for(const graph_request& launch);
/// For an object that is about to end.
void leave_graphs(shared_node& node) noexcept;

class object_graph : immovable {
 public:
  /// `number` is not 0, and no other graph has it. `module` has the virtual tables that its objects point to.
  object_graph(const backend& device, const void* module, std::uint8_t number)
      : device(device), module(module), number_(number) {}
  /// Its vectors get their values back.
  ~object_graph();

  /// After a failure, the graph is good only for destroying.
  void update(const graph_request& launch);
  /// After a launch that has used it.
  void note_loop();

  allocation& memory() const { return image_->memory(); }
  bool has_elements() const { return used_.writable > graph_image::writable_zone; }
  checked_chunks checked() const { return image_->checked(used_); }
  /// For the simulator: the device's words that may point to the host.
  std::vector<std::byte*> possible_pointers() const;

  bool holds(const shared_node& node) const { return part_of(node).has_value(); }
  void note_touch(const shared_node& node);
  void forget(shared_node& node);
  std::size_t parts() const { return live_parts_; }
  /// So few of its parts are left that it should give up its memory.
  bool has_shrunk() const { return live_parts_ <= most_parts_ / 8; }

  // These are for graph_vector.
  void open(graph_vector& vector, bool for_writing);
  void bring_home(graph_vector& vector);
  void forget(graph_vector& vector, bool is_ending);

  const backend& device;
  const void* const module;

 private:
  struct node_part {
    /// Null once it has ended.
    shared_node* node;
    std::size_t place;
    std::uint32_t pass = 0, snapshot = object_snapshots::none;
    bool is_touched = false;
  };
  /// A word of an object that points to a virtual table, and its value on the device.
  struct vtable_word {
    std::size_t offset;
    std::uint64_t value;
  };

  // Finding the parts is in object_graph.cpp.
  std::optional<std::uint32_t> part_of(const shared_node& node) const;
  std::size_t take_place(std::size_t bytes, std::size_t alignment, bool is_writable);
  void list(std::uint32_t part);
  void list(graph_vector& vector);
  void list_everything();
  void reach(const pointer_words& pointer, const graph_request& launch);
  void reach(const vector_words& elements, const graph_request& launch);
  /// Places and lists whatever the roots and the listed parts reach, and the graph lacks.
  void explore(const graph_request& launch);
  /// The same from the roots alone, through every part. It drops the others.
  void explore_afresh(const graph_request& launch);
  void begin_pass(bool revisits);
  void lay_out(device_queue& on);
  /// On the simulator, stops what a pointer that was kept across the last loop does beyond `allowed`.
  void guard(graph_vector& vector, os::page_access allowed) const;

  // Packing them is in graph_packing.cpp.
  /// Null until the class has been learned.
  const std::vector<vtable_word>* tables_of(const class_info& type) const {
    const auto found = std::ranges::lower_bound(classes_, &type, {}, [](const auto& each) { return each.first; });
    return found != classes_.end() && found->first == &type ? &found->second : nullptr;
  }
  void learn_class(const shared_node& node, const graph_request& launch);
  std::byte* address_of(const pointer_words& pointer) const;
  /// Null unless it is in this graph.
  std::byte* address_of(const vector_words& elements) const;
  bool has_members_of(const graph_vector& vector) const;
  void pack(const std::byte* from, std::size_t bytes, std::byte* to) const;
  void pack(const shared_node& node, std::byte* to) const;
  void pack(const graph_vector& vector, std::byte* to) const;
  void pack_everything();
  /// Packs the listed parts that differ from the image.
  void pack_listed();

  const std::uint8_t number_;
  std::optional<graph_image> image_;
  graph_image::ends used_;
  /// A vector would copy them as it grew, and touch twice the pages.
  std::deque<node_part> nodes_;
  /// The parts of the nodes whose home is another graph.
  std::unordered_map<const shared_node*, std::uint32_t> guests_;
  /// Null where one has left.
  std::vector<graph_vector*> vectors_;
  /// Sorted, since a search among so few is quicker than a hash.
  std::vector<std::pair<const class_info*, std::vector<vtable_word>>> classes_;
  std::size_t live_parts_ = 0, most_parts_ = 0;

  object_snapshots snapshots_;
  /// What the host has used since the last update.
  std::vector<std::uint32_t> touched_;
  std::vector<std::size_t> opened_;
  /// The thread that has touched it. 0 for none, and UINT32_MAX for several.
  std::uint32_t toucher_ = 0;
  /// A vector has left, and nothing says which part holds it.
  bool has_lost_vector_ = false;
  std::uint64_t loops_ = 0, failures_ = 0;
  std::source_location last_loop_;

  // The running pass.
  std::uint32_t pass_ = 0;
  bool revisits_ = false;
  std::vector<std::uint32_t> listed_nodes_, unexplored_nodes_;
  std::vector<graph_vector*> listed_vectors_, unexplored_vectors_;
  std::vector<std::byte> packed_;
};

}  // namespace par::detail
