// A vendor's driver. It is loaded on first use, so a program starts on a machine that has none.
// CUDA and HIP agree on most calls, which are plain pointers here; the rest are virtual.
#pragma once

#include "base/row_layout.hpp"
#include "device/backend.hpp"
#include "gpu/library.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace par::detail::gpu {

/// The vendors agree on the codes that par looks at.
using status = int;
inline constexpr status success = 0, no_memory = 2, shutting_down = 4, unknown_function = 98, not_ready = 600;

/// The code is damaged, or was made for another GPU or a newer driver.
constexpr bool is_unloadable_code(status code) {
  constexpr status invalid_image = 200, no_binary = 209, invalid_ptx = 218, ptx_too_new = 222;
  return code == unknown_function || code == invalid_image || code == no_binary || code == invalid_ptx ||
         code == ptx_too_new;
}

using stream_handle = struct stream_tag*;
using event_handle = struct event_tag*;
using pool_handle = struct pool_tag*;
using graph_handle = struct graph_tag*;
using executable_handle = struct executable_tag*;
using module_handle = struct module_tag*;
using function_handle = void*;

struct extent3 {
  unsigned x = 1, y = 1, z = 1;
};

struct launch_geometry {
  extent3 grid, block;
  unsigned shared_bytes = 0;
  /// The kernel may start while the one before it runs, and waits for it by itself.
  bool overlapping = false;
  /// Every block is resident at once, so they can wait for each other.
  bool cooperative = false;
};

struct kernel_facts {
  int most_threads = 0, registers = 0, local_bytes = 0, static_shared_bytes = 0;
  /// It was compiled with the wait that an overlapping launch needs.
  bool can_overlap = false;
};

struct hardware_facts {
  device_facts general;
  int threads_per_multiprocessor = 0;
  extent3 largest_block, largest_grid;
  /// Blocks times threads.
  index_t threads_along_axis = INT64_MAX;
  /// Static and dynamic together, for a kernel that asks for all there is.
  int shared_bytes_per_block = 0;
  bool can_cooperate = false;
  bool has_pools = false;
  /// Kernels can follow a pointer to any host memory.
  bool reads_pageable_memory = false;
};

/// Laid out alike by both vendors.
struct pool_properties {
  static constexpr int release_threshold = 4;

  int allocation_type = 1;  // pinned
  int handle_types = 0;
  int location_type = 1;  // a device
  int location = 0;
  std::array<std::uint64_t, 9> unused{};
};

class driver {
 public:
  virtual ~driver() = default;

  virtual status count_devices(int& count) = 0;
  virtual status describe(int ordinal, hardware_facts& facts) = 0;
  virtual std::string explain(status code) = 0;

  /// A context is whatever makes one device current for a thread.
  virtual status open_context(int ordinal, void*& context) = 0;
  /// Returns what to give back to make_current afterwards.
  virtual void* make_current(void* context) = 0;

  /// Changes when the program resets the device, which destroys all that par has there. 0 if the vendor cannot say.
  /// Null stands for this thread's current context.
  virtual std::uint64_t context_identity(void* /*context*/) { return 0; }

  /// A pool that keeps freed blocks for reuse.
  virtual status create_pool(int ordinal, pool_handle& pool) = 0;
  virtual status copy(void* to, const void* from, std::size_t bytes, stream_handle stream) = 0;
  /// Both sides have the same pitch. The pitch and the count must each fit in an int.
  virtual status copy_rows(void* to, const void* from, const row_layout& rows, stream_handle stream) = 0;
  /// Whether the driver has allocated or pinned it.
  virtual bool knows_address(const void* address) = 0;

  virtual status describe(function_handle function, kernel_facts& facts) = 0;
  virtual status allow_dynamic_shared(function_handle function, int bytes) = 0;
  virtual status launch(function_handle function, const launch_geometry& geometry, stream_handle stream,
                        void** parameters) = 0;

  /// A kernel of code that was compiled at run time.
  virtual status find_function(module_handle module, const char* name, function_handle& function) = 0;

  /// Whether a graph can repeat its body until a kernel inside says to stop.
  virtual bool can_loop() const { return false; }
  /// Makes such a graph, and begins to capture its body. The condition is for loop_test.hpp's kernel.
  virtual status begin_loop(void* /*context*/, stream_handle /*stream*/, graph_handle& /*whole*/,
                            std::uint64_t& /*condition*/) {
    return not_ready;
  }

  // Flags that mean the same to both vendors.
  static constexpr unsigned stream_apart_from_default = 1, event_without_timing = 2, host_memory_mapped_everywhere = 3;
  static constexpr unsigned managed_for_every_stream = 1;
  static constexpr int capture_without_restrictions = 2, advise_accessed_by = 5, ordinal_of_host = -1;

  /// More flags for host memory that holds an array, whose elements may be the targets of atomics.
  unsigned host_array_flags = 0, registered_array_flags = 0;

  status (*synchronize_device)() = nullptr;
  status (*memory_info)(std::size_t* free, std::size_t* total) = nullptr;
  status (*allocate)(void** block, std::size_t bytes) = nullptr;
  status (*free)(void* block) = nullptr;
  status (*allocate_host)(void** block, std::size_t bytes, unsigned flags) = nullptr;
  status (*free_host)(void* block) = nullptr;
  status (*allocate_from_pool)(void** block, std::size_t bytes, pool_handle, stream_handle) = nullptr;
  status (*free_to_pool)(void* block, stream_handle) = nullptr;
  status (*trim_pool)(pool_handle, std::size_t keep) = nullptr;
  status (*set_bytes)(void* to, unsigned char value, std::size_t bytes, stream_handle) = nullptr;

  status (*allocate_managed)(void** block, std::size_t bytes, unsigned flags) = nullptr;
  status (*prefetch)(const void* block, std::size_t bytes, int ordinal, stream_handle) = nullptr;
  status (*advise)(const void* block, std::size_t bytes, int advice, int ordinal) = nullptr;
  status (*register_host)(void* start, std::size_t bytes, unsigned flags) = nullptr;
  status (*unregister_host)(void* start) = nullptr;
  status (*address_on_device)(void** address, void* start, unsigned flags) = nullptr;

  status (*load_module)(module_handle*, const void* image) = nullptr;
  /// On one multiprocessor.
  status (*resident_blocks)(int* blocks, function_handle, int threads, std::size_t shared_bytes) = nullptr;

  status (*create_stream)(stream_handle*, unsigned flags) = nullptr;
  status (*synchronize_stream)(stream_handle) = nullptr;
  status (*query_stream)(stream_handle) = nullptr;
  status (*wait_for_event)(stream_handle, event_handle, unsigned flags) = nullptr;

  status (*create_event)(event_handle*, unsigned flags) = nullptr;
  status (*record_event)(event_handle, stream_handle) = nullptr;
  status (*query_event)(event_handle) = nullptr;
  status (*synchronize_event)(event_handle) = nullptr;
  status (*milliseconds_between)(float*, event_handle start, event_handle end) = nullptr;

  status (*begin_capture)(stream_handle, int mode) = nullptr;
  status (*end_capture)(stream_handle, graph_handle*) = nullptr;
  status (*instantiate_graph)(executable_handle*, graph_handle, unsigned long long flags) = nullptr;
  status (*launch_graph)(executable_handle, stream_handle) = nullptr;
  status (*destroy_graph)(graph_handle) = nullptr;
  status (*destroy_executable)(executable_handle) = nullptr;
};

/// Throws no_device, with the reason as its whole text, if the driver is missing or does not start.
std::unique_ptr<driver> load_cuda_driver();
std::unique_ptr<driver> load_hip_driver();
/// The library that holds HIP's runtime.
library open_hip_runtime();

}  // namespace par::detail::gpu
