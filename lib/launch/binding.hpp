// Finds the handles in a closure, and makes a copy of it whose handles point at one device's memory.
// Both work by copying the closure: each handle's copy constructor reports to the collector.
#pragma once

#include "base/row_layout.hpp"
#include "launch/object_images.hpp"
#include "memory/watchers.hpp"

#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace par::detail {

class growing_launch;

/// One handle in a closure.
struct use {
  allocation* array;
  /// In the allocation: the first element, which lies outside it for a piece of a streamed array.
  std::ptrdiff_t offset;
  /// The bytes that any element touches.
  std::size_t begin, end;
  std::size_t element_size;
  /// Where the handle lies in the closure; SIZE_MAX if it is outside. Its size is 0 for the second copy that nvcc keeps
  /// on the heap for a PAR_FN lambda.
  std::size_t position, handle_bytes;
  bool writes, regular, aligned, pointer_free;

  // For the sake of its promises.
  /// The items of its first axis, the bytes from one to the next, and those from the first one's lowest to `offset`.
  index_t rows, pitch, lead;
  bool has_gaps;
  /// `array` is a buffer that holds one piece's rows.
  bool is_piece = false;
  /// It is a vector in an object, and one that came through std::cref.
  bool is_member = false, is_const_member = false;
  /// Only those that the launch can use.
  promises promised{};

  /// What bind() gives the handle.
  std::byte* address = nullptr;
  control* owner = nullptr;

  index_t elements() const { return static_cast<index_t>((end - begin) / element_size); }
  /// Whether wide loads may read it, once it has its address.
  bool is_regular_here() const { return regular && reinterpret_cast<std::uintptr_t>(address) % wide_bytes == 0; }
  /// Where row 0 begins in the allocation.
  std::ptrdiff_t first_row() const { return offset - lead; }
};

/// Unless its rows lie one after the other, their count is 0.
row_layout rows_of(const use& whole);

/// Room for a copy of any closure.
class closure_buffer : immovable {
 public:
  ~closure_buffer() { clear(); }

  /// Zeroes the room first, so that padding never looks like a pointer.
  void copy(const closure_type& type, const void* from);
  void clear() noexcept;
  std::byte* get() const { return start_; }

 private:
  std::vector<std::byte> room_;
  std::byte* start_ = nullptr;
  const closure_type* live_ = nullptr;
};

class binding final : collector {
 public:
  /// `what` must outlive the binding's use. With `usage`, the handles that the body cannot use are left out.
  void find(const task& what, const body_usage* usage = nullptr);
  /// The handles that start on those words count as const.
  void only_read(const word_set& words);
  std::span<use> uses() { return uses_; }
  object_images& objects() { return objects_; }
  /// The closure's own shared pointers, and then those of its objects.
  std::span<graph_root> roots() { return roots_; }
  bool reaches_graph() const { return reaches_graph_; }
  /// On a device. The graph's memory becomes the last use, and bind() gives the roots their addresses in it.
  void attach(const object_graph& graph);
  void detach_graph() { uses_.pop_back(), graph_ = nullptr; }
  /// Null until then.
  const object_graph* graph() const { return graph_; }
  /// The words of all the handles in the closure.
  word_set handle_words() const;
  const task& what() const { return *what_; }
  /// Whether the work writes all of that array, and has no other handle through which to read it.
  bool overwrites(const allocation& array) const;
  bool has_promises() const { return has_promises_; }
  /// A part's promises were settled for the whole.
  bool wants_settling() const { return has_promises_ && !serves_part_; }
  bool serves_part() const { return serves_part_; }
  /// From now on it serves only part of the work's space, so no array is overwritten whole.
  void serve_part() { serves_part_ = true; }

  /// The closure with each handle set to its use's address and owner. It lasts until the next call or clear().
  /// `is_checked` is for the simulator, whose owners see every access.
  std::byte* bind(bool is_checked = false);
  void clear() noexcept {
    copy_.clear();
    binds_in_place_ = false;
  }

  /// Set while a call with arguments that grow is under way.
  growing_launch* growing = nullptr;

 private:
  void copy_closure();
  void drop_unused(const body_usage& usage);
  bool try_bind(reference& copy) noexcept override;
  void add(reference& copy, const layout& shape) noexcept override;
  void add(pointer_words& copy) noexcept override;
  void add(promises made) noexcept override;

  const task* what_ = nullptr;
  std::vector<use> uses_;
  closure_buffer copy_;
  /// The handles inside the copy. If that is all of them, the copy that found them serves for binding too.
  std::vector<reference*> places_;
  std::vector<graph_root> roots_;
  /// For each of the closure's own roots: where it lies in the copy. Null if it is outside.
  std::vector<pointer_words*> pointer_places_;
  const object_graph* graph_ = nullptr;
  bool reaches_graph_ = false;
  /// Their members' uses follow those of the closure's own handles.
  object_images objects_;
  bool binds_in_place_ = false;
  bool binding_ = false;
  bool has_promises_ = false, serves_part_ = false;
  std::size_t next_use_ = 0, next_root_ = 0;
};

}  // namespace par::detail
