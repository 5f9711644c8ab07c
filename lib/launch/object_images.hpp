// The images of the objects that one launch passes by reference.
#pragma once

#include "memory/object_graph.hpp"

#include <par/detail/launch/task.hpp>
#include <par/detail/memory/counted_pointer.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace par::detail {

/// A vector, an array, a view or a shared pointer inside an object.
struct object_member {
  std::size_t offset;
  /// Unbound. An empty vector has no owner.
  reference to;
  layout shape;
  bool is_vector;
  /// It is a pointer or a vector with pointers, and so has its memory in a graph of objects.
  bool is_root = false;
};

/// What a recording keeps of an object, which may have changed or ended before a replay.
struct frozen_object {
  std::vector<std::byte> bytes;
  std::vector<object_member> members;
  std::vector<allocation_ptr> kept;
  std::vector<counted_pointer> kept_pointers;
};

/// Makes the closure's objects those that it returns.
std::vector<frozen_object> freeze_objects(const closure_type& type, void* closure);

class object_images {
 public:
  /// Copies the bytes of the objects of `closure`, and calls `found(member, position, is_const)` for each member that
  /// the body may use. `position` is where its first word would lie in the closure.
  template <class Found>
  void take(const closure_type& type, std::byte* closure, const body_usage* usage, const Found& found) {
    copy_objects(type, closure, usage);
    for (const bound_member& each : members_) {
      const image& whole = images_[each.image];
      if (each.member.to.owner != nullptr) found(each.member, whole.position_of(each.member.offset), whole.is_const);
    }
  }
  /// After take(): adds one for each member that `is_root`.
  void list_roots(std::vector<graph_root>& roots);
  /// Sets those members to the addresses of their roots.
  void bind_roots(std::span<const graph_root> roots);
  void clear() { images_.clear(); }
  bool empty() const { return images_.empty(); }
  std::size_t count() const { return images_.size(); }

  /// Sets each member that take() has reported, in order, to what `next()` gives. Then links `closure` to the images.
  template <class Next>
  void bind(std::byte* closure, bool is_checked, const Next& next) {
    for (const bound_member& each : members_) {
      if (!each.member.is_root) bind_member(each, each.member.to.owner != nullptr ? next() : reference{}, is_checked);
    }
    link(closure);
  }
  /// For a copy of the closure, or of the images.
  void link(std::byte* closure);

  bool has_usage() const { return usage_ != nullptr; }
  /// For a GPU. Whether the body leaves the images alone, and they fit in the closure.
  bool go_in_closure() const { return usage_ != nullptr && !usage_->may_change_objects; }
  void put_in_closure(std::byte* closure);
  /// Links `closure` to a copy of words() at `start`.
  void link_to(std::byte* closure, std::byte* start);

  /// All the images, each on a multiple of `alignment` bytes.
  std::span<std::uint64_t> words() { return {reinterpret_cast<std::uint64_t*>(bytes()), size_ / word_bytes}; }
  static constexpr std::size_t alignment = 256;

  /// Before a body runs on the host.
  void watch();
  /// Whether it has changed an image since. With `writes_back`, the objects get those changes, so that none of them is
  /// left pointing at memory that the body has freed.
  bool have_changed(bool writes_back);
  /// The words that hold something like an address, outside the members.
  std::vector<std::byte*> possible_pointers();

 private:
  struct image {
    /// In the images, and of its link and its room in the closure. The last is 0 without a room.
    std::size_t start, size, link_position, room_position;
    /// Null for a frozen one.
    const void* source;
    bool is_const;

    std::size_t position_of(std::size_t offset) const { return room_position > 0 ? room_position + offset : SIZE_MAX; }
  };
  struct bound_member {
    std::size_t image;
    object_member member;
  };
  struct alignas(alignment) block {
    block() {}  // NOLINT(modernize-use-equals-default): it leaves the bytes unset
    std::byte bytes[alignment];
  };

  std::byte* bytes() { return reinterpret_cast<std::byte*>(blocks_.data()); }
  void copy_objects(const closure_type& type, std::byte* closure, const body_usage* usage);
  void bind_member(const bound_member& each, reference to, bool is_checked);
  bool is_in_member(std::size_t at) const;

  std::vector<object_slot> slots_;
  std::vector<image> images_;
  std::vector<bound_member> members_;
  std::vector<block> blocks_, watched_;
  std::size_t size_ = 0;
  const body_usage* usage_ = nullptr;
};

/// The message for a body that has changed an image.
std::string changed_object_text(const std::source_location& where);

}  // namespace par::detail
