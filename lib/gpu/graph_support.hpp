// What a GPU does for graphs of objects and for recursion: virtual tables, checksums and the threads' stacks.
#pragma once

#include "gpu/device.hpp"

#include <par/detail/memory/graph_checksum.hpp>

#include <atomic>
#include <map>
#include <optional>
#include <vector>

namespace par::detail::gpu {

class launcher;

/// Each member does what device_queue's of the same name says, and all but the last need the graphs' lock.
class graph_support : immovable {
 public:
  explicit graph_support(device& on) : device_(on) {}

  const void* module_of(const task& what);
  std::optional<std::vector<std::uint64_t>> construct(const class_info& type, const void* module);
  /// Starts a kernel that fails if a body has written to those chunks.
  void check(launcher& on, const task& what, const checked_chunks& chunks);
  void reserve_stack(const task& what, std::size_t bytes);

 private:
  struct constructed {
    const void* module;
    std::vector<std::uint64_t> words;
  };

  /// Null if it was built for another vendor.
  function_handle load(const listed_kernel& code);
  constructed run_constructor(function_handle kernel, const listed_kernel& code, const class_info& type);

  device& device_;
  std::map<const body_type*, const void*> modules_;
  std::map<const listed_kernel*, constructed> constructed_;
  function_handle checker_ = nullptr;
  std::atomic<std::size_t> stack_bytes_{0};
};

}  // namespace par::detail::gpu
