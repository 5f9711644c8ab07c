// A vendor's driver. It is loaded on first use, so a program starts on a machine that has none.
// CUDA and HIP agree on most calls, which are members here, with both their names; the rest are virtual.
#pragma once

#include "base/row_layout.hpp"
#include "device/backend.hpp"
#include "gpu/driver_call.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace par::detail::gpu {

/// The code is damaged, or was made for another GPU or a newer driver.
constexpr bool is_unloadable_code(status code) {
  constexpr status invalid_image = 200, no_binary = 209, invalid_ptx = 218, ptx_too_new = 222;
  return code == unknown_function || code == invalid_image || code == no_binary || code == invalid_ptx ||
         code == ptx_too_new;
}

/// The device cannot hold that many blocks at once, as when it is shared out among programs.
constexpr bool is_grid_too_large(status code) {
  constexpr status cooperative_launch_too_large = 720, invalid_cluster_size = 912;
  return code == cooperative_launch_too_large || code == invalid_cluster_size;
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
  /// The blocks are one cluster, which is resident at once too.
  bool clustered = false;
  /// The kernel does the same work with any number of blocks.
  bool may_shrink = false;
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

class driver : protected call_source {
 public:
  using call_source::call_source;
  virtual ~driver() = default;

  virtual status count_devices(int& count) { return count_devices_(&count); }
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
  virtual status create_pool(int ordinal, pool_handle& pool) {
    const pool_properties properties{.location = ordinal};
    std::uint64_t keep_everything = UINT64_MAX;
    const status result = create_pool_(&pool, &properties);
    return result != success ? result : set_pool_attribute_(pool, pool_properties::release_threshold, &keep_everything);
  }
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
  virtual status find_function(module_handle module, const char* name, function_handle& function) {
    return find_function_(&function, module, name);
  }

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
  static constexpr int capture_without_restrictions = 2, advise_accessed_by = 5, ordinal_of_host = -1,
                       limit_of_stack = 0;

  /// More flags for host memory that holds an array, whose elements may be the targets of atomics.
  unsigned host_array_flags = 0, registered_array_flags = 0;

  call<> synchronize_device = find("cuCtxSynchronize", "hipDeviceSynchronize");
  /// HIP 5.2 has no call that sets one.
  call<std::size_t*, int> get_limit = find("cuCtxGetLimit", "hipDeviceGetLimit");
  call<int, std::size_t> set_limit = find_if_present("cuCtxSetLimit", "hipDeviceSetLimit");
  call<std::size_t*, std::size_t*> memory_info = find("cuMemGetInfo_v2", "hipMemGetInfo");
  call<void**, std::size_t> allocate = find("cuMemAlloc_v2", "hipMalloc");
  call<void*> free = find("cuMemFree_v2", "hipFree");
  call<void**, std::size_t, unsigned> allocate_host = find("cuMemHostAlloc", "hipHostMalloc");
  call<void*> free_host = find("cuMemFreeHost", "hipHostFree");
  call<void**, std::size_t, pool_handle, stream_handle> allocate_from_pool =
      find("cuMemAllocFromPoolAsync", "hipMallocFromPoolAsync");
  call<void*, stream_handle> free_to_pool = find("cuMemFreeAsync", "hipFreeAsync");
  call<pool_handle, std::size_t> trim_pool = find("cuMemPoolTrimTo", "hipMemPoolTrimTo");
  call<void*, unsigned char, std::size_t, stream_handle> set_bytes = find("cuMemsetD8Async", "hipMemsetD8Async");

  call<void**, std::size_t, unsigned> allocate_managed = find("cuMemAllocManaged", "hipMallocManaged");
  call<const void*, std::size_t, int, stream_handle> prefetch = find("cuMemPrefetchAsync", "hipMemPrefetchAsync");
  call<const void*, std::size_t, int, int> advise = find("cuMemAdvise", "hipMemAdvise");
  call<void*, std::size_t, unsigned> register_host = find("cuMemHostRegister_v2", "hipHostRegister");
  call<void*> unregister_host = find("cuMemHostUnregister", "hipHostUnregister");
  call<void**, void*, unsigned> address_on_device = find("cuMemHostGetDevicePointer_v2", "hipHostGetDevicePointer");

  call<module_handle*, const void*> load_module = find("cuModuleLoadData", "hipModuleLoadData");
  /// On one multiprocessor.
  call<int*, function_handle, int, std::size_t> resident_blocks =
      find("cuOccupancyMaxActiveBlocksPerMultiprocessor", "hipOccupancyMaxActiveBlocksPerMultiprocessor");

  call<stream_handle*, unsigned> create_stream = find("cuStreamCreate", "hipStreamCreateWithFlags");
  call<stream_handle> synchronize_stream = find("cuStreamSynchronize", "hipStreamSynchronize");
  call<stream_handle> query_stream = find("cuStreamQuery", "hipStreamQuery");
  call<stream_handle, event_handle, unsigned> wait_for_event = find("cuStreamWaitEvent", "hipStreamWaitEvent");

  call<event_handle*, unsigned> create_event = find("cuEventCreate", "hipEventCreateWithFlags");
  call<event_handle, stream_handle> record_event = find("cuEventRecord", "hipEventRecord");
  call<event_handle> query_event = find("cuEventQuery", "hipEventQuery");
  call<event_handle> synchronize_event = find("cuEventSynchronize", "hipEventSynchronize");
  call<float*, event_handle, event_handle> milliseconds_between = find("cuEventElapsedTime", "hipEventElapsedTime");

  call<stream_handle, int> begin_capture = find("cuStreamBeginCapture_v2", "hipStreamBeginCapture");
  call<stream_handle, graph_handle*> end_capture = find("cuStreamEndCapture", "hipStreamEndCapture");
  call<executable_handle*, graph_handle, unsigned long long> instantiate_graph =
      find("cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags");
  call<executable_handle, stream_handle> launch_graph = find("cuGraphLaunch", "hipGraphLaunch");
  call<graph_handle> destroy_graph = find("cuGraphDestroy", "hipGraphDestroy");
  call<executable_handle> destroy_executable = find("cuGraphExecDestroy", "hipGraphExecDestroy");

 protected:
  call<int*> count_devices_ = find("cuDeviceGetCount", "hipGetDeviceCount");
  call<std::size_t*, int> total_memory_ = find("cuDeviceTotalMem_v2", "hipDeviceTotalMem");
  call<pool_handle*, const pool_properties*> create_pool_ = find("cuMemPoolCreate", "hipMemPoolCreate");
  call<pool_handle, int, void*> set_pool_attribute_ = find("cuMemPoolSetAttribute", "hipMemPoolSetAttribute");
  call<function_handle*, module_handle, const char*> find_function_ =
      find("cuModuleGetFunction", "hipModuleGetFunction");
};

/// Throws no_device, with the reason as its whole text, if the driver is missing or does not start.
std::unique_ptr<driver> load_cuda_driver();
std::unique_ptr<driver> load_hip_driver();
/// The library that holds HIP's runtime.
library open_hip_runtime();

}  // namespace par::detail::gpu
