// HIP's runtime: AMD's own library, or the one that par builds from HIP's headers for NVIDIA's GPUs.
#include "base/text.hpp"
#include "gpu/attributes.hpp"
#include "gpu/driver.hpp"
#include "gpu/library.hpp"
#include "os/os.hpp"

#include <par/detail/device/hip_abi.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace par::detail::gpu {
namespace {

constinit std::atomic<const char*> hip_on_nvidia{nullptr};
status (*take_last_hip_error)() = nullptr;
status (*peek_at_last_hip_error)() = nullptr;

/// HIP keeps a thread's last error, where the program's next check would find one that par has dealt with.
/// One that is there already is the program's own, and has to stay.
template <auto Slot, class... Parameters>
struct hip_call {
  static inline status (*real)(Parameters...) = nullptr;

  static status leaving_no_error(Parameters... arguments) {
    const status earlier = peek_at_last_hip_error();
    const status result = real(arguments...);
    if (result != success && earlier == success) take_last_hip_error();
    return result;
  }
};

// HIP has one set of calls for a program's own kernels, and another for a module's. An address's top bit is free.
constexpr std::uintptr_t module_bit = ~(UINTPTR_MAX >> 1);

bool is_from_module(function_handle function) { return (reinterpret_cast<std::uintptr_t>(function) & module_bit) != 0; }

function_handle flip_module_bit(function_handle function) {
  return reinterpret_cast<function_handle>(reinterpret_cast<std::uintptr_t>(function) ^ module_bit);
}

class hip_driver final : public driver {
 public:
  hip_driver() {
    symbols_.find(take_last_hip_error, "hipGetLastError");
    symbols_.find(peek_at_last_hip_error, "hipPeekAtLastError");
    symbols_.find(error_text_, "hipGetErrorString");
    find_shared_calls();
    find_own_calls();
    if (hip_on_nvidia != nullptr) return;
    // Atomics on AMD's default, coherent host memory cross the bus, which silently drops some kinds of them.
    host_array_flags = hip::host_memory_non_coherent;
    registered_array_flags = hip::registered_coarse_grained;
  }

  status count_devices(int& count) override {
    constexpr status no_devices = 100;
    const status result = count_devices_(&count);
    if (result == no_devices) count = 0;
    return result == no_devices ? success : result;
  }

  status describe(int ordinal, hardware_facts& facts) override {
    using enum hip::attribute;
    hip::device_properties properties{};
    device_facts& general = facts.general;
    if (const status result = device_properties_(&properties, ordinal)) return result;
    if (const status result = total_memory_(&general.memory_total, ordinal)) return result;
    const auto read = [&](hip::attribute which) {
      int value = 0;
      return device_attribute_(&value, which, ordinal) == success ? value : 0;
    };
    const std::string target = properties.architecture.data();  // "gfx90a:sramecc+:xnack-"
    const bool is_amd = target.starts_with("gfx");
    general.id = text("hip:", ordinal);
    general.vendor = is_amd ? "AMD" : "NVIDIA";
    general.architecture = is_amd ? target.substr(0, target.find(':')) : text("sm_", read(major), read(minor));
    general.name = properties.name[0] != '\0' ? properties.name.data() : text("AMD ", general.architecture);
    general.gpu = gpu_vendor::hip;
    read_attributes<hip::attribute>(read, facts);
    facts.threads_along_axis = UINT32_MAX;
    facts.shared_bytes_per_block = std::max(read(shared_bytes), read(shared_bytes_on_request));
    return success;
  }

  std::string explain(status code) override { return text(error_text_(code), " (HIP error ", code, ')'); }

  // A context is a device's number, plus one so that it is never null.
  status open_context(int ordinal, void*& context) override {
    context = context_of(ordinal);
    int before = 0;
    if (const status result = get_device_(&before)) return result;
    if (const status result = set_device_(ordinal)) return result;
    return set_device_(before);
  }

  void* make_current(void* context) override {
    // On NVIDIA's platform a new thread names device 0 without having it, until it first sets one.
    static constinit thread_local bool has_set_device = false;
    int before = 0;
    get_device_(&before);
    if (!std::exchange(has_set_device, true) || context_of(before) != context) {
      set_device_(static_cast<int>(reinterpret_cast<std::intptr_t>(context) - 1));
    }
    return context_of(before);
  }

  status create_pool(int ordinal, pool_handle& pool) override {
    const pool_properties properties{.location = ordinal};
    std::uint64_t never_release = UINT64_MAX;
    const status result = create_pool_(&pool, &properties);
    return result != success ? result : set_pool_attribute_(pool, pool_properties::release_threshold, &never_release);
  }

  status copy(void* to, const void* from, std::size_t bytes, stream_handle stream) override {
    return copy_(to, from, bytes, hip::copy_in_any_direction, stream);
  }

  status copy_rows(void* to, const void* from, const row_layout& rows, stream_handle stream) override {
    return copy_rows_(to, rows.pitch, from, rows.pitch, rows.row_bytes, rows.count, hip::copy_in_any_direction, stream);
  }

  bool knows_address(const void* address) override {
    hip::pointer_properties properties{};
    return pointer_properties_(&properties, address) == success && properties.on_device != nullptr;
  }

  status describe(function_handle function, kernel_facts& facts) override {
    if (is_from_module(function)) return describe_in_module(flip_module_bit(function), facts);
    hip::function_properties found{};
    const status result = function_properties_(&found, function);
    facts = {found.most_threads, found.registers, static_cast<int>(found.local_bytes),
             static_cast<int>(found.shared_bytes)};
    return result;
  }

  // AMD's GPUs need no permission, and HIP has no call that gives it to a module's kernel.
  status allow_dynamic_shared(function_handle function, int bytes) override {
    return is_from_module(function) ? success : set_function_attribute_(function, hip::dynamic_shared_limit, bytes);
  }

  status launch(function_handle function, const launch_geometry& geometry, stream_handle stream,
                void** parameters) override {
    const extent3 grid = geometry.grid, block = geometry.block;
    if (is_from_module(function)) {
      return launch_in_module_(flip_module_bit(function), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                               geometry.shared_bytes, stream, parameters, nullptr);
    }
    return geometry.cooperative ? launch_together_(function, grid, block, parameters, geometry.shared_bytes, stream)
                                : launch_(function, grid, block, parameters, geometry.shared_bytes, stream);
  }

  status find_function(module_handle module, const char* name, function_handle& function) override {
    const status result = find_function_(&function, module, name);
    function = flip_module_bit(function);
    return result;
  }

 private:
  static void* context_of(int ordinal) { return reinterpret_cast<void*>(std::intptr_t{ordinal} + 1); }

  status describe_in_module(function_handle function, kernel_facts& facts) const {
    using enum hip::function_attribute;
    status result = function_attribute_(&facts.most_threads, most_threads, function);
    if (result == success) result = function_attribute_(&facts.registers, registers, function);
    if (result == success) result = function_attribute_(&facts.local_bytes, local_bytes, function);
    return result == success ? function_attribute_(&facts.static_shared_bytes, shared_bytes, function) : result;
  }

  template <auto Slot>
  void find(const char* name) {
    [&]<class... Parameters>(status (*&slot)(Parameters...)) {
      symbols_.find(hip_call<Slot, Parameters...>::real, name);
      slot = hip_call<Slot, Parameters...>::leaving_no_error;
    }(this->*Slot);
  }

  void find_shared_calls() {
    find<&driver::synchronize_device>("hipDeviceSynchronize");
    find<&driver::memory_info>("hipMemGetInfo");
    find<&driver::allocate>("hipMalloc");
    find<&driver::free>("hipFree");
    find<&driver::allocate_host>("hipHostMalloc");
    find<&driver::free_host>("hipHostFree");
    find<&driver::allocate_from_pool>("hipMallocFromPoolAsync");
    find<&driver::free_to_pool>("hipFreeAsync");
    find<&driver::trim_pool>("hipMemPoolTrimTo");
    find<&driver::set_bytes>("hipMemsetD8Async");
    find<&driver::allocate_managed>("hipMallocManaged");
    find<&driver::prefetch>("hipMemPrefetchAsync");
    find<&driver::advise>("hipMemAdvise");
    find<&driver::register_host>("hipHostRegister");
    find<&driver::unregister_host>("hipHostUnregister");
    find<&driver::address_on_device>("hipHostGetDevicePointer");
    find<&driver::load_module>("hipModuleLoadData");
    find<&driver::resident_blocks>("hipOccupancyMaxActiveBlocksPerMultiprocessor");
    find<&driver::create_stream>("hipStreamCreateWithFlags");
    find<&driver::synchronize_stream>("hipStreamSynchronize");
    find<&driver::query_stream>("hipStreamQuery");
    find<&driver::wait_for_event>("hipStreamWaitEvent");
    find<&driver::create_event>("hipEventCreateWithFlags");
    find<&driver::record_event>("hipEventRecord");
    find<&driver::query_event>("hipEventQuery");
    find<&driver::synchronize_event>("hipEventSynchronize");
    find<&driver::milliseconds_between>("hipEventElapsedTime");
    find<&driver::begin_capture>("hipStreamBeginCapture");
    find<&driver::end_capture>("hipStreamEndCapture");
    find<&driver::instantiate_graph>("hipGraphInstantiateWithFlags");
    find<&driver::launch_graph>("hipGraphLaunch");
    find<&driver::destroy_graph>("hipGraphDestroy");
    find<&driver::destroy_executable>("hipGraphExecDestroy");
  }

  void find_own_calls() {
    find<&hip_driver::count_devices_>("hipGetDeviceCount");
    find<&hip_driver::device_properties_>("hipGetDeviceProperties");
    find<&hip_driver::total_memory_>("hipDeviceTotalMem");
    find<&hip_driver::device_attribute_>("hipDeviceGetAttribute");
    find<&hip_driver::get_device_>("hipGetDevice");
    find<&hip_driver::set_device_>("hipSetDevice");
    find<&hip_driver::create_pool_>("hipMemPoolCreate");
    find<&hip_driver::set_pool_attribute_>("hipMemPoolSetAttribute");
    find<&hip_driver::copy_>("hipMemcpyAsync");
    find<&hip_driver::copy_rows_>("hipMemcpy2DAsync");
    find<&hip_driver::pointer_properties_>("hipPointerGetAttributes");
    find<&hip_driver::function_properties_>("hipFuncGetAttributes");
    find<&hip_driver::function_attribute_>("hipFuncGetAttribute");
    find<&hip_driver::set_function_attribute_>("hipFuncSetAttribute");
    find<&hip_driver::find_function_>("hipModuleGetFunction");
    find<&hip_driver::launch_>("hipLaunchKernel");
    find<&hip_driver::launch_together_>("hipLaunchCooperativeKernel");
    find<&hip_driver::launch_in_module_>("hipModuleLaunchKernel");
  }

  const library symbols_ = open_hip_runtime();
  const char* (*error_text_)(status) = nullptr;
  status (*count_devices_)(int*) = nullptr;
  status (*device_properties_)(hip::device_properties*, int) = nullptr;
  status (*total_memory_)(std::size_t*, int) = nullptr;
  status (*device_attribute_)(int*, hip::attribute, int) = nullptr;
  status (*get_device_)(int*) = nullptr;
  status (*set_device_)(int) = nullptr;
  status (*create_pool_)(pool_handle*, const pool_properties*) = nullptr;
  status (*set_pool_attribute_)(pool_handle, int, void*) = nullptr;
  status (*copy_)(void*, const void*, std::size_t, int, stream_handle) = nullptr;
  status (*copy_rows_)(void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, int,
                       stream_handle) = nullptr;
  status (*pointer_properties_)(hip::pointer_properties*, const void*) = nullptr;
  status (*function_properties_)(hip::function_properties*, const void*) = nullptr;
  status (*function_attribute_)(int*, hip::function_attribute, function_handle) = nullptr;
  status (*set_function_attribute_)(const void*, int, int) = nullptr;
  status (*find_function_)(function_handle*, module_handle, const char*) = nullptr;
  status (*launch_)(const void*, extent3, extent3, void**, std::size_t, stream_handle) = nullptr;
  status (*launch_together_)(const void*, extent3, extent3, void**, unsigned, stream_handle) = nullptr;
  status (*launch_in_module_)(function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                              stream_handle, void**, void**) = nullptr;
};

}  // namespace

library open_hip_runtime() {
  if (const char* const path = hip_on_nvidia.load()) {
    return {"HIP's runtime for NVIDIA's GPUs", {path, "libpar_hip_on_nvidia.so"}};
  }
  // A program's own kernels are registered with the version that it is linked with.
  std::vector<std::string> names{
      "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so", "/opt/rocm/lib/libamdhip64.so",
      "amdhip64_7.dll",   "amdhip64_6.dll",   "amdhip64.dll"};
  std::ranges::stable_partition(names, os::is_library_loaded);
  return {"AMD's HIP runtime", names};
}

std::unique_ptr<driver> load_hip_driver() { return std::make_unique<hip_driver>(); }

}  // namespace par::detail::gpu

bool par::detail::announce_hip_on_nvidia(const char* runtime) noexcept {
  gpu::hip_on_nvidia = runtime;
  return announce(gpu_vendor::hip);
}
