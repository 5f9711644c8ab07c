// NVIDIA's driver API. Its numbers and layouts are part of a stable ABI, so building this needs no toolkit.
#include "core/text.hpp"
#include "gpu/driver.hpp"
#include "gpu/library.hpp"

#include <par/error.hpp>

#include <array>

namespace par::detail::gpu {
namespace {

enum class device_attribute : int {
  block_x = 2,
  block_y = 3,
  block_z = 4,
  grid_x = 5,
  grid_y = 6,
  grid_z = 7,
  warp_size = 10,
  clock_khz = 13,
  multiprocessors = 16,
  threads_per_multiprocessor = 39,
  major = 75,
  minor = 76,
  managed_memory = 83,
  pageable_memory_access = 88,
  cooperative_launch = 95,
  shared_bytes_on_request = 97,
  memory_pools = 115,
};

enum class function_attribute : int {
  most_threads = 0,
  shared_bytes = 1,
  local_bytes = 3,
  registers = 4,
  ptx_version = 5
};

struct launch_attribute {
  static constexpr int cooperative = 2, overlapping = 6;
  int id;
  alignas(8) std::array<int, 16> value;
};

struct launch_config {
  extent3 grid, block;
  unsigned shared_bytes;
  stream_handle stream;
  launch_attribute* attributes;
  unsigned attribute_count;
};

constexpr int pointer_device_address = 3, function_dynamic_shared_limit = 8;
constexpr int first_ptx_with_overlap = 90;

class cuda_driver final : public driver {
 public:
  cuda_driver() {
    const library& cuda = symbols.emplace(library("NVIDIA's driver", {"libcuda.so.1", "nvcuda.dll"}));
    find_shared_calls(cuda);
    find_own_calls(cuda);
    if (const status result = initialise_(0)) throw no_device(text("NVIDIA's driver did not start: ", explain(result)));
  }

  status count_devices(int& count) override { return count_devices_(&count); }

  status describe(int ordinal, hardware_facts& facts) override {
    std::array<char, 256> name{};
    device_facts& general = facts.general;
    if (const status result = device_name_(name.data(), static_cast<int>(name.size()), ordinal)) return result;
    if (const status result = total_memory_(&general.memory_total, ordinal)) return result;
    const auto read = [&](device_attribute which) {
      int value = 0;
      return device_attribute_(&value, which, ordinal) == success ? value : 0;
    };
    general.name = name.data();
    general.id = text("cuda:", ordinal);
    general.vendor = "NVIDIA";
    general.architecture = text("sm_", read(device_attribute::major), read(device_attribute::minor));
    general.gpu = gpu_vendor::cuda;
    general.multiprocessors = read(device_attribute::multiprocessors);
    general.warp_size = read(device_attribute::warp_size);
    general.clock_mhz = read(device_attribute::clock_khz) / 1000;
    general.unified_memory = read(device_attribute::managed_memory) != 0;
    facts.threads_per_multiprocessor = read(device_attribute::threads_per_multiprocessor);
    const auto read_extent = [&](auto... axes) { return extent3{static_cast<unsigned>(read(axes))...}; };
    facts.largest_block = read_extent(device_attribute::block_x, device_attribute::block_y, device_attribute::block_z);
    facts.largest_grid = read_extent(device_attribute::grid_x, device_attribute::grid_y, device_attribute::grid_z);
    facts.shared_bytes_per_block = read(device_attribute::shared_bytes_on_request);
    facts.can_cooperate = read(device_attribute::cooperative_launch) != 0;
    facts.has_pools = read(device_attribute::memory_pools) != 0;
    facts.reads_pageable_memory = read(device_attribute::pageable_memory_access) != 0;
    return success;
  }

  std::string explain(status code) override {
    const char* words = nullptr;
    return text(error_text_(code, &words) == success ? words : "unknown error", " (CUDA error ", code, ')');
  }

  // The primary context is the one that the CUDA runtime, and so the user's own code, shares.
  status open_context(int ordinal, void*& context) override { return retain_primary_context_(&context, ordinal); }

  void* make_current(void* context) override {
    void* before = nullptr;
    get_context_(&before);
    if (before != context) set_context_(context);
    return before != nullptr ? before : context;
  }

  status create_pool(int ordinal, pool_handle& pool) override {
    const pool_properties properties{.location = ordinal};
    std::uint64_t keep_everything = UINT64_MAX;
    if (const status result = create_pool_(&pool, &properties)) return result;
    return set_pool_attribute_(pool, pool_properties::release_threshold, &keep_everything);
  }

  status copy(void* to, const void* from, std::size_t bytes, stream_handle stream) override {
    return copy_(to, from, bytes, stream);
  }

  bool knows_address(const void* address) override {
    void* on_device = nullptr;
    // The form that takes a list does not call an unknown address an error, which tools would report.
    void* answer = static_cast<void*>(&on_device);
    return pointer_attributes_(1, &pointer_device_address, &answer, address) == success && on_device != nullptr;
  }

  status describe(function_handle function, kernel_facts& facts) override {
    int ptx_version = 0;
    for (const auto& [value, which] : {std::pair{&facts.most_threads, function_attribute::most_threads},
                                       {&facts.registers, function_attribute::registers},
                                       {&facts.local_bytes, function_attribute::local_bytes},
                                       {&facts.static_shared_bytes, function_attribute::shared_bytes},
                                       {&ptx_version, function_attribute::ptx_version}}) {
      if (const status result = function_attribute_(value, which, function)) return result;
    }
    facts.can_overlap = ptx_version >= first_ptx_with_overlap;
    return success;
  }

  status allow_dynamic_shared(function_handle function, int bytes) override {
    return set_function_attribute_(function, function_dynamic_shared_limit, bytes);
  }

  status launch(function_handle function, const launch_geometry& geometry, stream_handle stream,
                void** parameters) override {
    launch_attribute attribute{geometry.cooperative ? launch_attribute::cooperative : launch_attribute::overlapping,
                               {1}};
    const unsigned attribute_count = geometry.cooperative || geometry.overlapping ? 1 : 0;
    const launch_config config{geometry.grid, geometry.block, geometry.shared_bytes,
                               stream,        &attribute,     attribute_count};
    return launch_(&config, function, parameters, nullptr);
  }

  status find_function(module_handle module, const char* name, function_handle& function) override {
    return find_function_(&function, module, name);
  }

 private:
  void find_shared_calls(const library& cuda) {
    cuda.find(synchronize_device, "cuCtxSynchronize");
    cuda.find(memory_info, "cuMemGetInfo_v2");
    cuda.find(allocate, "cuMemAlloc_v2");
    cuda.find(free, "cuMemFree_v2");
    cuda.find(allocate_host, "cuMemHostAlloc");
    cuda.find(free_host, "cuMemFreeHost");
    cuda.find(allocate_from_pool, "cuMemAllocFromPoolAsync");
    cuda.find(free_to_pool, "cuMemFreeAsync");
    cuda.find(trim_pool, "cuMemPoolTrimTo");
    cuda.find(set_bytes, "cuMemsetD8Async");
    cuda.find(load_module, "cuModuleLoadData");
    cuda.find(resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    cuda.find(create_stream, "cuStreamCreate");
    cuda.find(synchronize_stream, "cuStreamSynchronize");
    cuda.find(query_stream, "cuStreamQuery");
    cuda.find(wait_for_event, "cuStreamWaitEvent");
    cuda.find(create_event, "cuEventCreate");
    cuda.find(record_event, "cuEventRecord");
    cuda.find(query_event, "cuEventQuery");
    cuda.find(synchronize_event, "cuEventSynchronize");
    cuda.find(milliseconds_between, "cuEventElapsedTime");
    cuda.find(begin_capture, "cuStreamBeginCapture_v2");
    cuda.find(end_capture, "cuStreamEndCapture");
    cuda.find(instantiate_graph, "cuGraphInstantiateWithFlags");
    cuda.find(launch_graph, "cuGraphLaunch");
    cuda.find(destroy_graph, "cuGraphDestroy");
    cuda.find(destroy_executable, "cuGraphExecDestroy");
  }

  void find_own_calls(const library& cuda) {
    cuda.find(initialise_, "cuInit");
    cuda.find(error_text_, "cuGetErrorString");
    cuda.find(count_devices_, "cuDeviceGetCount");
    cuda.find(device_name_, "cuDeviceGetName");
    cuda.find(total_memory_, "cuDeviceTotalMem_v2");
    cuda.find(device_attribute_, "cuDeviceGetAttribute");
    cuda.find(retain_primary_context_, "cuDevicePrimaryCtxRetain");
    cuda.find(get_context_, "cuCtxGetCurrent");
    cuda.find(set_context_, "cuCtxSetCurrent");
    cuda.find(create_pool_, "cuMemPoolCreate");
    cuda.find(set_pool_attribute_, "cuMemPoolSetAttribute");
    cuda.find(copy_, "cuMemcpyAsync");
    cuda.find(pointer_attributes_, "cuPointerGetAttributes");
    cuda.find(function_attribute_, "cuFuncGetAttribute");
    cuda.find(set_function_attribute_, "cuFuncSetAttribute");
    cuda.find(find_function_, "cuModuleGetFunction");
    cuda.find(launch_, "cuLaunchKernelEx");
  }

  status (*initialise_)(unsigned) = nullptr;
  status (*error_text_)(status, const char**) = nullptr;
  status (*count_devices_)(int*) = nullptr;
  status (*device_name_)(char*, int, int) = nullptr;
  status (*total_memory_)(std::size_t*, int) = nullptr;
  status (*device_attribute_)(int*, device_attribute, int) = nullptr;
  status (*retain_primary_context_)(void**, int) = nullptr;
  status (*get_context_)(void**) = nullptr;
  status (*set_context_)(void*) = nullptr;
  status (*create_pool_)(pool_handle*, const pool_properties*) = nullptr;
  status (*set_pool_attribute_)(pool_handle, int, void*) = nullptr;
  status (*copy_)(void*, const void*, std::size_t, stream_handle) = nullptr;
  status (*pointer_attributes_)(unsigned, const int*, void**, const void*) = nullptr;
  status (*function_attribute_)(int*, function_attribute, function_handle) = nullptr;
  status (*set_function_attribute_)(function_handle, int, int) = nullptr;
  status (*find_function_)(function_handle*, module_handle, const char*) = nullptr;
  status (*launch_)(const launch_config*, function_handle, void**, void**) = nullptr;
};

}  // namespace

std::unique_ptr<driver> load_cuda_driver() { return std::make_unique<cuda_driver>(); }

}  // namespace par::detail::gpu
