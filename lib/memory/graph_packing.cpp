// How a graph's parts become the bytes of its image, and how elements come back from it.
#include "base/pool.hpp"
#include "base/text.hpp"
#include "device/backend.hpp"
#include "memory/object_graph.hpp"
#include "os/modules.hpp"

#include <par/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <utility>

namespace par::detail {
namespace {

std::string_view name_of(const class_info& type) {
  constexpr std::string_view before = "Named = ";
  std::string_view name = type.name();
  name.remove_prefix(name.find(before) + before.size());
  return name.substr(0, name.rfind(']'));
}

/// In the Itanium ABI, such an address follows the offset to the whole object, and a pointer to its type_info.
bool points_to_vtable(std::uint64_t value, std::uint64_t first_of_object) {
  constexpr std::uint64_t largest_table = 16 << 10;
  if (!could_be_address(value) || value % sizeof(void*) != 0) return false;
  const auto* const table = reinterpret_cast<const std::byte*>(value);
  if (!os::is_in_static_storage(table - 2 * sizeof(void*)) || !os::is_in_static_storage(table)) return false;
  // Without RTTI there is no type_info, but the tables of one class lie together.
  if (value - first_of_object < largest_table) return true;
  std::array<std::int64_t, 2> head{};
  return os::peek(table - sizeof head, std::as_writable_bytes(std::span(head))) && head[0] <= 0 &&
         head[0] > INT32_MIN && os::is_in_static_storage(reinterpret_cast<const void*>(head[1]));
}

}  // namespace

void object_graph::learn_class(const shared_node& node, const graph_request& launch) {
  const class_info& type = *node.type;
  if (!type.is_movable) {
    throw error(text("par: the loop at ", place_text(launch.where), " reaches a ", name_of(type),
                     ", which has virtual functions and cannot be moved. A GPU gets its virtual tables by moving one. "
                     "Keep members such as a std::mutex in a class without virtual functions"));
  }
  const std::optional<std::vector<std::uint64_t>> on_device = launch.on.construct(type, module);
  if (!on_device) {
    throw error(
        text("par: the loop at ", place_text(launch.where), " reaches a ", name_of(type),
             ", and a GPU can call its virtual functions only from a source file that makes such objects. Build with "
             "the CMake property CUDA_SEPARABLE_COMPILATION (-rdc=true, or -fgpu-rdc) and par_target_sources for both "
             "files, or move the loop to that file"));
  }
  std::vector<vtable_word>& words = classes_.emplace_back(&type, 0).second;
  for (std::size_t at = 0; at + sizeof(void*) <= type.size; at += sizeof(void*)) {
    const auto own = value_at<std::uint64_t>(node.object + at);
    const std::uint64_t theirs = on_device->empty() ? own : (*on_device)[at / sizeof(void*)];
    if (theirs != 0 && points_to_vtable(own, value_at<std::uint64_t>(node.object))) words.push_back({at, theirs});
  }
  std::ranges::sort(classes_, {}, [](const auto& each) { return each.first; });
}

std::byte* object_graph::address_of(const pointer_words& pointer) const {
  const auto part = pointer.object != nullptr ? part_of(*pointer.node) : std::nullopt;
  return part
             ? image_->on_device(nodes_[*part].place) + (static_cast<std::byte*>(pointer.object) - pointer.node->object)
             : nullptr;
}

std::byte* object_graph::address_of(const vector_words& elements) const {
  const control* const owner = elements.size > 0 ? elements.owner() : nullptr;
  const auto* const packed = owner != nullptr && !owner->counted ? static_cast<const graph_vector*>(owner) : nullptr;
  return packed != nullptr && packed->graph == this ? image_->on_device(packed->place) : nullptr;
}

void object_graph::pack(const std::byte* from, std::size_t bytes, std::byte* to) const {
  std::memcpy(to, from, bytes);
  for_each_member(from, bytes, [&](const tagged_member& member) {
    if (member.is_pointer()) {
      const pointer_words bound{address_of(member.pointer()), nullptr, 0};
      std::memcpy(to + member.offset, &bound, sizeof bound);
    } else {
      const vector_words bound{address_of(member.vector()), indirect, 0, member.vector().size};
      std::memcpy(to + member.offset, &bound, sizeof bound);
    }
  });
}

void object_graph::pack(const shared_node& node, std::byte* to) const {
  pack(node.object, node.type->size, to);
  if (!node.type->is_polymorphic) return;
  for (const auto& [offset, value] : *tables_of(*node.type)) std::memcpy(to + offset, &value, sizeof value);
}

void object_graph::pack(const graph_vector& vector, std::byte* to) const {
  if (member_tag(vector.elements.tag).is_nested()) return pack(vector.elements.data, bytes_of(vector.elements), to);
  std::memcpy(to, vector.elements.data, bytes_of(vector.elements));
}

void object_graph::pack_everything() {
  constexpr std::size_t least_shared = 8192;
  host::share_out(0, nodes_.size(), least_shared,
                  [&](std::size_t part) { pack(*nodes_[part].node, image_->on_host(nodes_[part].place)); });
  host::share_out(0, vectors_.size(), least_shared, [&](std::size_t number) {
    pack(*vectors_[number], image_->on_host(vectors_[number]->place));
    vectors_[number]->is_changed = false;
  });
  image_->note_change(0, used_.fixed);
  image_->note_change(graph_image::writable_zone, used_.writable - graph_image::writable_zone);
}

bool object_graph::has_members_of(const graph_vector& vector) const {
  const std::byte* const packed = image_->on_host(vector.place);
  bool matches = true;
  for_each_member(vector.elements.data, bytes_of(vector.elements), [&](const tagged_member& member) {
    const std::byte* const bound = packed + member.offset;
    matches &= value_at<std::byte*>(bound) ==
               (member.is_pointer() ? address_of(member.pointer()) : address_of(member.vector()));
  });
  return matches;
}

void object_graph::pack_listed() {
  const auto store_if_changed = [&](const auto& part, std::size_t place, std::size_t bytes) {
    if (packed_.size() < bytes) packed_.resize(bytes);
    pack(part, packed_.data());
    if (std::memcmp(packed_.data(), image_->on_host(place), bytes) == 0) return;
    std::memcpy(image_->on_host(place), packed_.data(), bytes);
    image_->note_change(place, bytes);
  };
  for (const std::uint32_t part : listed_nodes_) {
    const shared_node& node = *nodes_[part].node;
    store_if_changed(node, nodes_[part].place, node.type->size);
  }
  // Fetching overwrites the image, so it all comes before any elements are packed.
  for (graph_vector* const each : listed_vectors_) {
    if (each->is_changed || !each->is_writable() || !member_tag(each->elements.tag).is_nested() ||
        has_members_of(*each))
      continue;
    bring_home(*each);
    each->is_changed = true;
  }
  for (graph_vector* const each : listed_vectors_) {
    if (std::exchange(each->is_changed, false) || !each->is_writable())
      store_if_changed(*each, each->place, bytes_of(each->elements));
  }
}

void object_graph::bring_home(graph_vector& vector) {
  vector.guard.reset();
  if (!vector.is_writable() || vector.current_at == loops_) return;
  std::byte* const host = vector.elements.data;
  const std::size_t bytes = bytes_of(vector.elements);
  std::vector<tagged_member> members;
  if (member_tag(vector.elements.tag).is_nested())
    for_each_member(host, bytes, [&](const tagged_member& member) { members.push_back(member); });
  image_->fetch(vector.place, bytes);

  const std::byte* const packed = image_->on_host(vector.place);
  std::size_t done = 0;
  bool are_same = true;
  for (const tagged_member& member : members) {
    std::memcpy(host + done, packed + done, member.offset - done);
    done = member.offset + member.bytes();
    if (member.is_pointer()) are_same &= value_at<std::byte*>(packed + member.offset) == address_of(member.pointer());
  }
  std::memcpy(host + done, packed + done, bytes - done);
  vector.current_at = loops_;
  if (are_same) return;
  vector.is_changed = has_lost_vector_ = true;
  throw kernel_error(
      "par: a body has changed a par::shared_ptr in a vector's element. Keep an index there, and the pointers in a "
      "vector of their own");
}

std::vector<std::byte*> object_graph::possible_pointers() const {
  std::vector<std::byte*> found;
  const auto search = [&](const std::byte* host, std::size_t bytes, std::size_t place,
                          std::span<const vtable_word> tables) {
    for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
      // Packing has changed the words of members.
      const auto value = value_at<std::uint64_t>(image_->on_host(place) + at);
      if (could_be_address(value) && value == value_at<std::uint64_t>(host + at) &&
          std::ranges::count(tables, at, &vtable_word::offset) == 0)
        found.push_back(image_->on_device(place) + at);
    }
  };
  for (const node_part& each : nodes_) {
    const shared_node* const node = each.node;
    if (node == nullptr) continue;
    search(node->object, node->type->size, each.place,
           node->type->is_polymorphic ? std::span(*tables_of(*node->type)) : std::span<const vtable_word>());
  }
  for (const graph_vector* const each : vectors_) {
    if (each == nullptr || member_tag(each->elements.tag).is_pointer_free()) continue;
    // Flat elements are packed as they are, and the host's are guarded.
    const bool is_nested = member_tag(each->elements.tag).is_nested();
    search(is_nested ? each->elements.data : image_->on_host(each->place), bytes_of(each->elements), each->place, {});
  }
  return found;
}

}  // namespace par::detail
