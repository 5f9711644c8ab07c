// NVIDIA's driver API.
#include "base/text.hpp"
#include "gpu/attributes.hpp"
#include "gpu/cuda_abi.hpp"
#include "gpu/driver.hpp"
#include "gpu/library.hpp"

#include <par/error.hpp>

#include <array>

namespace par::detail::gpu {
namespace {

constexpr int first_ptx_with_overlap = 90;
constexpr status context_destroyed = 709;

class cuda_driver final : public driver {
 public:
  cuda_driver() {
    find_shared_calls();
    find_own_calls();
    if (const status result = initialise_(0)) throw no_device(text("NVIDIA's driver did not start: ", explain(result)));
  }

  status count_devices(int& count) override { return count_devices_(&count); }

  status describe(int ordinal, hardware_facts& facts) override {
    using enum cuda::attribute;
    std::array<char, 256> name{};
    device_facts& general = facts.general;
    if (const status result = device_name_(name.data(), static_cast<int>(name.size()), ordinal)) return result;
    if (const status result = total_memory_(&general.memory_total, ordinal)) return result;
    const auto read = [&](cuda::attribute which) {
      int value = 0;
      return device_attribute_(&value, which, ordinal) == success ? value : 0;
    };
    general.name = name.data();
    general.id = text("cuda:", ordinal);
    general.vendor = "NVIDIA";
    general.architecture = text("sm_", read(major), read(minor));
    general.gpu = gpu_vendor::cuda;
    read_attributes<cuda::attribute>(read, facts);
    facts.shared_bytes_per_block = read(shared_bytes_on_request);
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

  std::uint64_t context_identity(void* context) override {
    unsigned long long number = 0;
    const status result = context_number_(context, &number);
    // After a fault every call fails, and the context is still the same one.
    return result == success ? number : result == context_destroyed ? UINT64_MAX : 0;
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

  status copy_rows(void* to, const void* from, const row_layout& rows, stream_handle stream) override {
    const cuda::rectangle_copy rectangle{
        {.address = from, .pitch = rows.pitch}, {.address = to, .pitch = rows.pitch}, rows.row_bytes, rows.count};
    return copy_rows_(&rectangle, stream);
  }

  bool knows_address(const void* address) override {
    // Where the GPU can read pageable memory, every host address has a device address, but no memory type.
    unsigned type = 0;
    // The form that takes a list does not call an unknown address an error, which tools would report.
    void* answer = &type;
    return pointer_attributes_(1, &cuda::pointer_memory_type, &answer, address) == success && type != 0;
  }

  status describe(function_handle function, kernel_facts& facts) override {
    using cuda::function_attribute;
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
    return set_function_attribute_(function, cuda::dynamic_shared_limit, bytes);
  }

  status launch(function_handle function, const launch_geometry& geometry, stream_handle stream,
                void** parameters) override {
    using cuda::launch_attribute;
    launch_attribute attribute{geometry.cooperative ? launch_attribute::cooperative : launch_attribute::overlapping,
                               {1}};
    const unsigned attribute_count = geometry.cooperative || geometry.overlapping ? 1 : 0;
    const cuda::launch_config config{geometry.grid, geometry.block, geometry.shared_bytes,
                                     stream,        &attribute,     attribute_count};
    return launch_(&config, function, parameters, nullptr);
  }

  status find_function(module_handle module, const char* name, function_handle& function) override {
    return find_function_(&function, module, name);
  }

  bool can_loop() const override { return capture_into_ != nullptr; }

  status begin_loop(void* context, stream_handle stream, graph_handle& whole, std::uint64_t& condition) override {
    if (const status result = create_graph_(&whole, 0)) return result;
    if (const status result = create_condition_(&condition, whole, context, 1, cuda::loop_node::starts_as_default)) {
      return result;
    }
    cuda::loop_node loop{.condition = condition, .context = context};
    void* node = nullptr;
    if (const status result = add_node_(&node, whole, nullptr, 0, &loop)) return result;
    return capture_into_(stream, loop.bodies[0], nullptr, nullptr, 0, capture_without_restrictions);
  }

 private:
  void find_shared_calls() {
    symbols_.find(synchronize_device, "cuCtxSynchronize");
    symbols_.find(memory_info, "cuMemGetInfo_v2");
    symbols_.find(allocate, "cuMemAlloc_v2");
    symbols_.find(free, "cuMemFree_v2");
    symbols_.find(allocate_host, "cuMemHostAlloc");
    symbols_.find(free_host, "cuMemFreeHost");
    symbols_.find(allocate_from_pool, "cuMemAllocFromPoolAsync");
    symbols_.find(free_to_pool, "cuMemFreeAsync");
    symbols_.find(trim_pool, "cuMemPoolTrimTo");
    symbols_.find(set_bytes, "cuMemsetD8Async");
    symbols_.find(allocate_managed, "cuMemAllocManaged");
    symbols_.find(prefetch, "cuMemPrefetchAsync");
    symbols_.find(advise, "cuMemAdvise");
    symbols_.find(register_host, "cuMemHostRegister_v2");
    symbols_.find(unregister_host, "cuMemHostUnregister");
    symbols_.find(address_on_device, "cuMemHostGetDevicePointer_v2");
    symbols_.find(load_module, "cuModuleLoadData");
    symbols_.find(resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    symbols_.find(create_stream, "cuStreamCreate");
    symbols_.find(synchronize_stream, "cuStreamSynchronize");
    symbols_.find(query_stream, "cuStreamQuery");
    symbols_.find(wait_for_event, "cuStreamWaitEvent");
    symbols_.find(create_event, "cuEventCreate");
    symbols_.find(record_event, "cuEventRecord");
    symbols_.find(query_event, "cuEventQuery");
    symbols_.find(synchronize_event, "cuEventSynchronize");
    symbols_.find(milliseconds_between, "cuEventElapsedTime");
    symbols_.find(begin_capture, "cuStreamBeginCapture_v2");
    symbols_.find(end_capture, "cuStreamEndCapture");
    symbols_.find(instantiate_graph, "cuGraphInstantiateWithFlags");
    symbols_.find(launch_graph, "cuGraphLaunch");
    symbols_.find(destroy_graph, "cuGraphDestroy");
    symbols_.find(destroy_executable, "cuGraphExecDestroy");
  }

  void find_own_calls() {
    // Since CUDA 12.3.
    if (symbols_.has("cuGraphConditionalHandleCreate")) {
      symbols_.find(create_graph_, "cuGraphCreate");
      symbols_.find(create_condition_, "cuGraphConditionalHandleCreate");
      symbols_.find(add_node_, "cuGraphAddNode");
      symbols_.find(capture_into_, "cuStreamBeginCaptureToGraph");
    }
    symbols_.find(initialise_, "cuInit");
    symbols_.find(error_text_, "cuGetErrorString");
    symbols_.find(count_devices_, "cuDeviceGetCount");
    symbols_.find(device_name_, "cuDeviceGetName");
    symbols_.find(total_memory_, "cuDeviceTotalMem_v2");
    symbols_.find(device_attribute_, "cuDeviceGetAttribute");
    symbols_.find(retain_primary_context_, "cuDevicePrimaryCtxRetain");
    symbols_.find(context_number_, "cuCtxGetId");
    symbols_.find(get_context_, "cuCtxGetCurrent");
    symbols_.find(set_context_, "cuCtxSetCurrent");
    symbols_.find(create_pool_, "cuMemPoolCreate");
    symbols_.find(set_pool_attribute_, "cuMemPoolSetAttribute");
    symbols_.find(copy_, "cuMemcpyAsync");
    symbols_.find(copy_rows_, "cuMemcpy2DAsync_v2");
    symbols_.find(pointer_attributes_, "cuPointerGetAttributes");
    symbols_.find(function_attribute_, "cuFuncGetAttribute");
    symbols_.find(set_function_attribute_, "cuFuncSetAttribute");
    symbols_.find(find_function_, "cuModuleGetFunction");
    symbols_.find(launch_, "cuLaunchKernelEx");
  }

  const library symbols_{"NVIDIA's driver", {"libcuda.so.1", "nvcuda.dll"}};
  status (*create_graph_)(graph_handle*, unsigned) = nullptr;
  status (*create_condition_)(std::uint64_t*, graph_handle, void*, unsigned, unsigned) = nullptr;
  status (*add_node_)(void**, graph_handle, const void*, std::size_t, cuda::loop_node*) = nullptr;
  status (*capture_into_)(stream_handle, graph_handle, const void*, const void*, std::size_t, int) = nullptr;
  status (*initialise_)(unsigned) = nullptr;
  status (*error_text_)(status, const char**) = nullptr;
  status (*count_devices_)(int*) = nullptr;
  status (*device_name_)(char*, int, int) = nullptr;
  status (*total_memory_)(std::size_t*, int) = nullptr;
  status (*device_attribute_)(int*, cuda::attribute, int) = nullptr;
  status (*retain_primary_context_)(void**, int) = nullptr;
  status (*context_number_)(void*, unsigned long long*) = nullptr;
  status (*get_context_)(void**) = nullptr;
  status (*set_context_)(void*) = nullptr;
  status (*create_pool_)(pool_handle*, const pool_properties*) = nullptr;
  status (*set_pool_attribute_)(pool_handle, int, void*) = nullptr;
  status (*copy_)(void*, const void*, std::size_t, stream_handle) = nullptr;
  status (*copy_rows_)(const cuda::rectangle_copy*, stream_handle) = nullptr;
  status (*pointer_attributes_)(unsigned, const int*, void**, const void*) = nullptr;
  status (*function_attribute_)(int*, cuda::function_attribute, function_handle) = nullptr;
  status (*set_function_attribute_)(function_handle, int, int) = nullptr;
  status (*find_function_)(function_handle*, module_handle, const char*) = nullptr;
  status (*launch_)(const cuda::launch_config*, function_handle, void**, void**) = nullptr;
};

}  // namespace

std::unique_ptr<driver> load_cuda_driver() { return std::make_unique<cuda_driver>(); }

}  // namespace par::detail::gpu
