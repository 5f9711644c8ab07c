// Which parts a graph has, and which of them an update has to look at.
#include "memory/object_graph.hpp"

#include "base/process.hpp"
#include "base/rounding.hpp"
#include "device/backend.hpp"
#include "device/failures.hpp"
#include "device/thread_state.hpp"
#include "memory/host_block.hpp"
#include "memory/vector_owners.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <deque>
#include <utility>

namespace par::detail {
namespace {

struct vector_records {
  std::deque<graph_vector> all;
  /// The oldest is used first.
  std::deque<graph_vector*> spare;
};

graph_vector& take_record() {
  auto& [all, spare] = immortal<vector_records>();
  if (spare.empty()) return all.emplace_back();
  graph_vector& oldest = *spare.front();
  spare.pop_front();
  return oldest;
}

}  // namespace

object_graph::~object_graph() {
  for (graph_vector* const each : vectors_) {
    if (each == nullptr) continue;
    // A loop's failure is thrown once, and the values come at the next try.
    for (int tries = 0; tries < 2; ++tries) {
      try {
        bring_home(*each);
      } catch (...) {
        log_unless_seen(std::current_exception());
      }
    }
    forget(*each, true);
  }
  snapshots_.clear();
  for (const node_part& each : nodes_) {
    if (each.node != nullptr) forget(*each.node);
  }
}

std::optional<std::uint32_t> object_graph::part_of(const shared_node& node) const {
  if (node.home == number_) return node.part;
  const auto guest = node.graphs.load(std::memory_order_relaxed) > 0 ? guests_.find(&node) : guests_.end();
  return guest != guests_.end() ? std::optional(guest->second) : std::nullopt;
}

void object_graph::note_touch(const shared_node& node) {
  const auto part = part_of(node);
  if (!part) return;
  if (!std::exchange(nodes_[*part].is_touched, true)) touched_.push_back(*part);
  toucher_ = toucher_ == 0 || toucher_ == this_thread().id + 1 ? this_thread().id + 1 : UINT32_MAX;
}

void object_graph::forget(shared_node& node) {
  const auto part = part_of(node);
  if (!part) return;
  nodes_[*part].node = nullptr;
  snapshots_.drop(nodes_[*part].snapshot);
  snapshots_.hold_address(node);
  node.home == number_ ? static_cast<void>(node.home = 0) : static_cast<void>(guests_.erase(&node));
  node.graphs.store(node.graphs.load(std::memory_order_relaxed) - 1, std::memory_order_release);
  --live_parts_;
}

void object_graph::open(graph_vector& vector, bool for_writing) {
  bring_home(vector);
  if (vector.readable == nullptr || (for_writing && vector.writable == nullptr)) opened_.push_back(vector.number);
  vector.is_changed |= for_writing;
  if (!for_writing && vector.writable == nullptr) guard(vector, os::page_access::read);
  if (for_writing) vector.writable.store(vector.elements.data, std::memory_order_release);
  vector.readable.store(vector.elements.data, std::memory_order_release);
}

void object_graph::forget(graph_vector& vector, bool is_ending) {
  vector.guard.reset();
  vector.elements.header().owner = nullptr;
  vectors_[vector.number] = nullptr;
  vector.graph = nullptr;
  has_lost_vector_ |= !is_ending;
  --live_parts_;
  immortal<vector_records>().spare.push_back(&vector);
}

std::size_t object_graph::take_place(std::size_t bytes, std::size_t alignment, bool is_writable) {
  std::size_t& end = is_writable ? used_.writable : used_.fixed;
  const std::size_t place = (end + alignment - 1) & ~(alignment - 1);
  end = place + rounded_up(bytes, graph_image::unit);
  return place;
}

void object_graph::list(std::uint32_t part) {
  if (nodes_[part].node == nullptr || std::exchange(nodes_[part].pass, pass_) == pass_) return;
  // The first pass packs everything, and needs no list.
  if (image_) listed_nodes_.push_back(part);
  unexplored_nodes_.push_back(part);
}

void object_graph::list(graph_vector& vector) {
  if (std::exchange(vector.pass, pass_) == pass_) return;
  listed_vectors_.push_back(&vector);
  if (member_tag(vector.elements.tag).is_nested()) unexplored_vectors_.push_back(&vector);
}

void object_graph::list_everything() {
  for (std::uint32_t part = 0; part < nodes_.size(); ++part) list(part);
  for (graph_vector* const each : vectors_) {
    if (each != nullptr) list(*each);
  }
}

void object_graph::reach(const pointer_words& pointer, const graph_request& launch) {
  if (pointer.object == nullptr) return;
  shared_node* const node = pointer.node;
  if (node == nullptr ||
      static_cast<std::size_t>(static_cast<std::byte*>(pointer.object) - node->object) > node->type->size) {
    throw error(
        "par: a par::shared_ptr points outside the object that it owns. Point it at that object, and keep an index "
        "beside it");
  }
  if (const auto part = part_of(*node)) return revisits_ ? list(*part) : void();

  if (node->type->is_polymorphic && tables_of(*node->type) == nullptr) learn_class(*node, launch);
  const auto part = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back({node, take_place(node->type->size, node->type->alignment, false)});
  if (node->home == 0) {
    node->home = number_, node->part = part;
  } else {
    guests_.emplace(node, part);
  }
  node->graphs.store(node->graphs.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  ++live_parts_;
  list(part);
}

void object_graph::reach(const vector_words& elements, const graph_request& launch) {
  if (elements.size == 0) return;
  if (control* const owner = elements.owner()) {
    auto* const packed = !owner->counted ? static_cast<graph_vector*>(owner) : nullptr;
    if (packed != nullptr && packed->graph == this) return revisits_ ? list(*packed) : void();
    take_for_packing(elements, true, launch.others);
  }
  graph_vector& vector = take_record();
  vectors_.push_back(&vector);
  vector.readable = vector.writable = nullptr;
  vector.graph = this;
  vector.elements = elements;
  vector.number = vectors_.size() - 1;
  vector.place = take_place(bytes_of(elements), member_tag(elements.tag).element_alignment(), vector.is_writable());
  vector.current_at = loops_;
  vector.pass = 0;
  vector.is_changed = true;
  elements.header().owner = &vector;
  ++live_parts_;
  list(vector);
}

void object_graph::explore(const graph_request& launch) {
  const auto reach_member = [&](const tagged_member& member) {
    if (member.is_pointer()) return reach(member.pointer(), launch);
    if (member.tag.is_vector()) return reach(member.vector(), launch);
    throw error("par: an object behind a par::shared_ptr holds a par::array or a view; make that a par::vector");
  };
  for (const graph_root& root : launch.roots) reach(root.pointer, launch), reach(root.vector, launch);
  // Depth first, which is likely to be the order of the host's memory.
  while (!unexplored_nodes_.empty() || !unexplored_vectors_.empty()) {
    if (!unexplored_vectors_.empty()) {
      const vector_words elements = unexplored_vectors_.back()->elements;
      unexplored_vectors_.pop_back();
      for_each_member(elements.data, bytes_of(elements), reach_member);
    } else {
      const std::uint32_t part = unexplored_nodes_.back();
      unexplored_nodes_.pop_back();
      shared_node& node = *nodes_[part].node;
      node.is_watched.store(true, std::memory_order_relaxed);
      snapshots_.take(nodes_[part].snapshot, node, part);
      for_each_member(node.object, node.type->size, reach_member);
    }
  }
}

void object_graph::begin_pass(bool revisits) {
  ++pass_;
  revisits_ = revisits;
  listed_nodes_.clear();
  listed_vectors_.clear();
}

void object_graph::explore_afresh(const graph_request& launch) {
  const bool had_parts = live_parts_ > 0;
  begin_pass(true);
  explore(launch);
  if (!had_parts) return;
  for (graph_vector* const each : vectors_) {
    if (each != nullptr && each->pass != pass_) bring_home(*each);
  }
  for (graph_vector* const each : vectors_) {
    if (each != nullptr && each->pass != pass_) forget(*each, true);
  }
  for (const node_part& each : nodes_) {
    if (each.node != nullptr && each.pass != pass_) forget(*each.node);
  }
}

void object_graph::lay_out(device_queue& on) {
  if (image_) {
    for (graph_vector* const each : listed_vectors_) bring_home(*each);
    image_.reset();
    used_ = {};
    std::erase_if(nodes_, [](const node_part& each) { return each.node == nullptr; });
    snapshots_.clear();
    for (std::uint32_t part = 0; node_part & each : nodes_) {
      shared_node& node = *each.node;
      each.snapshot = object_snapshots::none;
      snapshots_.take(each.snapshot, node, part);
      (node.home == number_ ? node.part : guests_.at(&node)) = part++;
      each.place = take_place(node.type->size, node.type->alignment, false);
    }
    vectors_ = listed_vectors_;
    for (std::size_t number = 0; graph_vector* const each : vectors_) {
      each->number = number++;
      each->place =
          take_place(bytes_of(each->elements), member_tag(each->elements.tag).element_alignment(), each->is_writable());
    }
    opened_.clear();
  }
  image_.emplace(on, used_);
  most_parts_ = 0;
  pack_everything();
}

void object_graph::update(const graph_request& launch) {
  // Another thread may be changing parts that these roots no longer reach.
  bool is_afresh = !image_ || (toucher_ != 0 && toucher_ != this_thread().id + 1);
  begin_pass(false);
  for (const std::uint32_t part : std::exchange(touched_, {})) {
    nodes_[part].is_touched = false;
    if (!is_afresh) list(part);
  }
  if (!is_afresh) {
    if (has_lost_vector_) list_everything();
    for (const std::uint32_t part : snapshots_.changed_parts()) list(part);
    for (const std::size_t number : opened_) {
      if (vectors_[number] != nullptr && vectors_[number]->is_changed) list(*vectors_[number]);
    }
    explore(launch);
    is_afresh = !image_->has_room_for(used_);
  }
  if (is_afresh) explore_afresh(launch);
  image_ && image_->has_room_for(used_) ? pack_listed() : lay_out(launch.on);
  // A body that failed may have written to the objects.
  if (std::exchange(failures_, failure_count()) != failure_count()) image_->note_change(0, used_.fixed);
  image_->send();

  for (graph_vector* const each : listed_vectors_) each->readable = each->writable = nullptr;
  snapshots_.release_addresses();
  toucher_ = 0;
  has_lost_vector_ = false;
  most_parts_ = std::max(most_parts_, live_parts_);
  for (graph_root& root : launch.roots)
    root.address = root.vector.size > 0 ? address_of(root.vector) : address_of(root.pointer);

  if (device.facts.gpu) return;
  last_loop_ = launch.where;
  for (graph_vector* const each : vectors_) {
    // An update reads nested vectors, to find what they point to.
    if (each != nullptr)
      guard(*each, member_tag(each->elements.tag).is_nested() ? os::page_access::read : os::page_access::none);
  }
}

void object_graph::guard(graph_vector& vector, os::page_access allowed) const {
  if (device.facts.gpu || vector.elements.header().has_own_pages == 0) return;
  if (vector.guard != nullptr && vector.guard->allowed() == allowed) return;
  vector.guard.reset();
  vector.guard =
      std::make_unique<os::page_guard>(vector.elements.data, bytes_of(vector.elements), allowed,
                                       kept_pointer_text("a vector in a graph of objects", last_loop_, allowed));
  // The host's next access has to come through open(), which lifts the guard.
  vector.readable = vector.writable = nullptr;
}

void object_graph::note_loop() {
  for (const std::size_t number : std::exchange(opened_, {})) {
    if (graph_vector* const each = vectors_[number]) each->readable = each->writable = nullptr;
  }
  ++loops_;
  image_->note_loop();
}

}  // namespace par::detail
