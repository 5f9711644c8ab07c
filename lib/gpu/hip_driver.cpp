// HIP's runtime: AMD's own library, or the one that par builds from HIP's headers for NVIDIA's GPUs.
#include "base/text.hpp"
#include "gpu/attributes.hpp"
#include "gpu/driver.hpp"
#include "os/os.hpp"

#include <par/detail/device/hip_abi.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace par::detail::gpu {
namespace {

constinit std::atomic<const char*> hip_on_nvidia{nullptr};

// HIP has one set of calls for a program's own kernels, and another for a module's. An address's top bit is free.
constexpr std::uintptr_t module_bit = ~(UINTPTR_MAX >> 1);

bool is_from_module(function_handle function) { return (reinterpret_cast<std::uintptr_t>(function) & module_bit) != 0; }

function_handle flip_module_bit(function_handle function) {
  return reinterpret_cast<function_handle>(reinterpret_cast<std::uintptr_t>(function) ^ module_bit);
}

class hip_driver final : public driver {
 public:
  hip_driver() : driver(gpu_vendor::hip, open_hip_runtime()) {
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

  const char* (*error_text_)(status) = find("hipGetErrorString").address;
  call<hip::device_properties*, int> device_properties_ = find("hipGetDeviceProperties");
  call<int*, hip::attribute, int> device_attribute_ = find("hipDeviceGetAttribute");
  call<int*> get_device_ = find("hipGetDevice");
  call<int> set_device_ = find("hipSetDevice");
  call<void*, const void*, std::size_t, int, stream_handle> copy_ = find("hipMemcpyAsync");
  call<void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, int, stream_handle> copy_rows_ =
      find("hipMemcpy2DAsync");
  call<hip::pointer_properties*, const void*> pointer_properties_ = find("hipPointerGetAttributes");
  call<hip::function_properties*, const void*> function_properties_ = find("hipFuncGetAttributes");
  call<int*, hip::function_attribute, function_handle> function_attribute_ = find("hipFuncGetAttribute");
  call<const void*, int, int> set_function_attribute_ = find("hipFuncSetAttribute");
  call<const void*, extent3, extent3, void**, std::size_t, stream_handle> launch_ = find("hipLaunchKernel");
  call<const void*, extent3, extent3, void**, unsigned, stream_handle> launch_together_ =
      find("hipLaunchCooperativeKernel");
  call<function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, stream_handle, void**,
       void**>
      launch_in_module_ = find("hipModuleLaunchKernel");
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
