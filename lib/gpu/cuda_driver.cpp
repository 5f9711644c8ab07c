// NVIDIA's driver API.
#include "base/text.hpp"
#include "gpu/attributes.hpp"
#include "gpu/cuda_abi.hpp"
#include "gpu/driver.hpp"

#include <par/error.hpp>

#include <array>

namespace par::detail::gpu {
namespace {

constexpr int first_ptx_with_overlap = 90;
constexpr status context_destroyed = 709;

class cuda_driver final : public driver {
 public:
  cuda_driver() : driver(gpu_vendor::cuda, {"NVIDIA's driver", {"libcuda.so.1", "nvcuda.dll"}}) {
    if (const status result = initialise_(0)) throw no_device(text("NVIDIA's driver did not start: ", explain(result)));
  }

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
    if (geometry.clustered) attribute = {launch_attribute::cluster_size, {static_cast<int>(geometry.grid.x), 1, 1}};
    const unsigned attribute_count = geometry.cooperative || geometry.clustered || geometry.overlapping ? 1 : 0;
    const cuda::launch_config config{geometry.grid, geometry.block, geometry.shared_bytes,
                                     stream,        &attribute,     attribute_count};
    return launch_(&config, function, parameters, nullptr);
  }

  bool can_loop() const override { return capture_into_.function != nullptr; }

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
  // These four came with CUDA 12.3.
  call<graph_handle*, unsigned> create_graph_ = find_if_present("cuGraphCreate");
  call<std::uint64_t*, graph_handle, void*, unsigned, unsigned> create_condition_ =
      find_if_present("cuGraphConditionalHandleCreate");
  call<void**, graph_handle, const void*, std::size_t, cuda::loop_node*> add_node_ = find_if_present("cuGraphAddNode");
  call<stream_handle, graph_handle, const void*, const void*, std::size_t, int> capture_into_ =
      find_if_present("cuStreamBeginCaptureToGraph");

  call<unsigned> initialise_ = find("cuInit");
  call<status, const char**> error_text_ = find("cuGetErrorString");
  call<char*, int, int> device_name_ = find("cuDeviceGetName");
  call<int*, cuda::attribute, int> device_attribute_ = find("cuDeviceGetAttribute");
  call<void**, int> retain_primary_context_ = find("cuDevicePrimaryCtxRetain");
  call<void*, unsigned long long*> context_number_ = find("cuCtxGetId");
  call<void**> get_context_ = find("cuCtxGetCurrent");
  call<void*> set_context_ = find("cuCtxSetCurrent");
  call<void*, const void*, std::size_t, stream_handle> copy_ = find("cuMemcpyAsync");
  call<const cuda::rectangle_copy*, stream_handle> copy_rows_ = find("cuMemcpy2DAsync_v2");
  call<unsigned, const int*, void**, const void*> pointer_attributes_ = find("cuPointerGetAttributes");
  call<int*, cuda::function_attribute, function_handle> function_attribute_ = find("cuFuncGetAttribute");
  call<function_handle, int, int> set_function_attribute_ = find("cuFuncSetAttribute");
  call<const cuda::launch_config*, function_handle, void**, void**> launch_ = find("cuLaunchKernelEx");
};

}  // namespace

std::unique_ptr<driver> load_cuda_driver() { return std::make_unique<cuda_driver>(); }

}  // namespace par::detail::gpu
