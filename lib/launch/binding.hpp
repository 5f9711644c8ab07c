// Finds the handles in a closure, and makes a copy of it whose handles point at one device's memory.
// Both work by copying the closure: each handle's copy constructor reports to the collector.
#pragma once

#include "memory/watchers.hpp"

#include <par/detail/launch/task.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace par::detail {

class allocation;

/// One handle in a closure.
struct use {
  allocation* array;
  /// In the allocation: the first element, and the bytes that any element touches.
  std::size_t offset, begin, end;
  std::size_t element_size;
  /// The handle's own words. None for the second copy that nvcc keeps on the heap for a PAR_FN lambda.
  word_set words;
  bool writes, regular, aligned, pointer_free;

  /// What bind() gives the handle.
  std::byte* address = nullptr;
  control* owner = nullptr;
};

/// Room for a copy of any closure.
class closure_buffer {
 public:
  closure_buffer() = default;
  closure_buffer(const closure_buffer&) = delete;
  closure_buffer& operator=(const closure_buffer&) = delete;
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
  /// `what` must outlive the binding's use.
  void find(const task& what);
  /// The handles that start on those words count as const.
  void only_read(word_set words);
  std::span<use> uses() { return uses_; }
  const task& what() const { return *what_; }
  /// Whether the work writes all of that array, and has no other handle through which to read it.
  bool overwrites(const allocation& array) const;

  /// The closure with each handle set to its use's address and owner. It lasts until the next call or clear().
  const std::byte* bind();
  void clear() noexcept {
    copy_.clear();
    binds_in_place_ = false;
  }

 private:
  void copy_closure();
  bool try_bind(reference& copy) noexcept override;
  void add(reference& copy, const layout& shape) noexcept override;

  const task* what_ = nullptr;
  std::vector<use> uses_;
  closure_buffer copy_;
  /// The handles inside the copy. If that is all of them, the copy that found them serves for binding too.
  std::vector<reference*> places_;
  bool binds_in_place_ = false;
  bool binding_ = false;
  std::size_t next_use_ = 0;
};

}  // namespace par::detail
