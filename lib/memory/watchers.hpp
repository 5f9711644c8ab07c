// Who hears of the copying of handles.
#pragma once

#include <par/detail/memory/shared_node.hpp>
#include <par/detail/memory/storage.hpp>

namespace par::detail {

/// A launch, while it copies its closure.
class collector {
 public:
  /// False while handles are being found, and not bound.
  virtual bool try_bind(reference& copy) noexcept = 0;
  virtual void add(reference& copy, const layout& shape) noexcept = 0;
  /// A shared pointer that is not null. It binds the copy, or takes note of it.
  virtual void add(pointer_words& copy) noexcept = 0;
  /// About the last handle that it heard of.
  virtual void add(promises made) noexcept = 0;

 protected:
  ~collector() = default;
};

/// A recording, while it lasts.
class handle_watcher : public host_guard {
 public:
  virtual void note_birth(const void* handle) noexcept = 0;
  virtual void note_reassignment(const void* handle, reference before, reference after) noexcept = 0;

 protected:
  ~handle_watcher() = default;
};

/// While simulating: the checker's control for the device memory at `address`.
control* watcher_of(const std::byte* address);

}  // namespace par::detail
