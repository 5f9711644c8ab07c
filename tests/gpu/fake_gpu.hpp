// A GPU whose driver is a stand-in, so that the GPU back end's own logic and error paths run on any machine.
// Its kernels do nothing.
#pragma once

#include <climits>
#include <cstring>
#include <map>
#include <memory>

#include "gpu/device.hpp"
#include "support/support.hpp"

namespace fake {

namespace gpu = par::detail::gpu;
using gpu::status;

/// What the driver has been asked, and how it will answer.
struct script {
  long calls = 0, launches = 0, graph_launches = 0, trims = 0, row_copies = 0;
  int last_kernel = -1;
  /// The device's clock, and what a launch of each kernel adds to it.
  float milliseconds = 0;
  std::map<int, float> kernel_milliseconds;
  bool events_arrive = true, capturing = false;
  int allocations_to_refuse = 0;
  status load_result = 0, launch_result = 0, wait_result = 0, capture_result = 0;
  std::uint64_t context = 1;
  /// The blocks of each launch that has started, and the most that can be resident.
  std::vector<unsigned> grids;
  unsigned most_resident = UINT_MAX;
  /// Makes a launch take longer with fewer blocks, as a heavy body does.
  bool needs_every_block = false;
  long device_waits = 0, timings = 0;
};
inline script state;

/// Stands for a kernel: its position is the kernel's number.
inline const char kernels[par::detail::loop_kernel_count] = {};

class driver final : public gpu::driver {
 public:
  driver() {
    synchronize_device.function = [] { return ++state.device_waits, 0; };
    succeed(free_host, query_stream, wait_for_event, synchronize_event, destroy_graph, destroy_executable,
            free_to_pool);
    memory_info.function = [](std::size_t* free, std::size_t* total) { return *free = *total = 1 << 30, 0; };
    allocate_host.function = [](void** block, std::size_t bytes, unsigned) { return take(block, bytes); };
    allocate_from_pool.function = [](void** block, std::size_t bytes, auto, auto) { return take(block, bytes); };
    resident_blocks.function = [](int* each, auto, int, std::size_t) { return *each = 1, 0; };
    trim_pool.function = [](auto, std::size_t) { return ++state.trims, 0; };
    set_bytes.function = [](void* to, unsigned char value, std::size_t bytes, auto) {
      return std::memset(to, value, bytes), 0;
    };
    create_stream.function = [](gpu::stream_handle* stream, unsigned) { return make(stream); };
    synchronize_stream.function = [](auto) { return state.wait_result; };
    create_event.function = [](gpu::event_handle* event, unsigned) { return make(event); };
    record_event.function = [](gpu::event_handle event, auto) {
      return ++state.calls, time_of(event) = state.milliseconds, 0;
    };
    query_event.function = [](auto) { return ++state.calls, state.events_arrive ? 0 : gpu::not_ready; };
    milliseconds_between.function = [](float* out, auto start, auto end) {
      return ++state.timings, *out = time_of(end) - time_of(start), 0;
    };
    begin_capture.function = [](auto, int) { return state.capturing = true, 0; };
    end_capture.function = [](auto, gpu::graph_handle* graph) {
      return state.capturing = false, make(graph), state.capture_result;
    };
    instantiate_graph.function = [](gpu::executable_handle* made, auto, unsigned long long) { return make(made); };
    launch_graph.function = [](auto, auto) { return ++state.graph_launches, 0; };
  }

  status count_devices(int& count) override { return count = 1, 0; }
  status describe(int /*ordinal*/, gpu::hardware_facts& /*facts*/) override { return 0; }
  std::string explain(status code) override { return "code " + std::to_string(code); }
  status open_context(int /*ordinal*/, void*& context) override { return context = this, 0; }
  void* make_current(void* context) override { return context; }
  std::uint64_t context_identity(void* /*context*/) override { return state.context; }
  status create_pool(int /*ordinal*/, gpu::pool_handle& pool) override { return make(&pool); }
  status copy(void* to, const void* from, std::size_t bytes, gpu::stream_handle /*stream*/) override {
    return std::memcpy(to, from, bytes), state.wait_result;
  }
  status copy_rows(void* to, const void* from, const par::detail::row_layout& rows,
                   gpu::stream_handle stream) override {
    ++state.row_copies;
    for (std::size_t start = 0; start < rows.span(); start += rows.pitch) {
      copy(static_cast<std::byte*>(to) + start, static_cast<const std::byte*>(from) + start, rows.row_bytes, stream);
    }
    return state.wait_result;
  }
  bool knows_address(const void* /*address*/) override { return ++state.calls, false; }
  status describe(gpu::function_handle /*function*/, gpu::kernel_facts& /*facts*/) override { return 0; }
  status find_function(gpu::module_handle /*module*/, const char* /*name*/, gpu::function_handle& function) override {
    return function = const_cast<char*>(kernels), 0;
  }
  status allow_dynamic_shared(gpu::function_handle /*function*/, int /*bytes*/) override { return 0; }
  status launch(gpu::function_handle function, const gpu::launch_geometry& geometry, gpu::stream_handle /*stream*/,
                void** /*parameters*/) override {
    if (geometry.cooperative && geometry.grid.x > state.most_resident) return 720;
    state.grids.push_back(geometry.grid.x);
    if (state.needs_every_block) state.milliseconds += 1000.0F / static_cast<float>(geometry.grid.x);
    ++state.calls;
    state.launches += state.capturing ? 0 : 1;
    state.last_kernel = static_cast<int>(static_cast<const char*>(function) - kernels);
    const auto cost = state.kernel_milliseconds.find(state.last_kernel);
    state.milliseconds += cost != state.kernel_milliseconds.end() ? cost->second : 1;
    return state.launch_result;
  }

 private:
  template <class... Calls>
  static void succeed(Calls&... calls) {
    ((calls.function = [](auto...) { return ++state.calls, 0; }), ...);
  }
  /// Like a real device's, its memory lasts as long as the process.
  static status keep(void** block, std::size_t bytes) {
    static auto* const blocks = new std::vector<void*>;
    *block = blocks->emplace_back(::operator new(bytes, std::align_val_t{256}));
    return 0;
  }
  static status take(void** block, std::size_t bytes) {
    if (state.allocations_to_refuse-- > 0) return gpu::no_memory;
    return keep(block, bytes);
  }
  template <class Handle>
  static status make(Handle* handle) {
    return keep(reinterpret_cast<void**>(handle), sizeof(float));
  }
  static float& time_of(gpu::event_handle event) { return *reinterpret_cast<float*>(event); }
};

/// A new device, with a new script.
inline par::device new_gpu(int multiprocessors = 2) {
  state = {};
  static int slot = 32;
  gpu::hardware_facts facts;
  facts.general = {"Fake GPU",      "cuda:9", "none", "sm_120", par::detail::gpu_vendor::cuda,
                   multiprocessors, 32,       0,      false,    1 << 30};
  facts.threads_per_multiprocessor = 2048;
  facts.has_pools = facts.can_cooperate = true;
  return par::device(*new gpu::device(*new driver, 0, slot++, facts));
}

inline constexpr par::detail::gpu_toolchain toolchain{par::detail::gpu_vendor::cuda, "750,900",
                                                      [](const void* kernel, void** function) {
                                                        *function = const_cast<void*>(kernel);
                                                        return state.load_result;
                                                      }};

/// par::region, for an empty body that a GPU's compiler seems to have built. `Which` tells bodies apart.
template <int Which>
void region() {
  using namespace par::detail;
  const auto body = [](par::team /*all*/) {};
  using closure_type = closure<std::remove_const_t<decltype(body)>>;
  static region_code code = compile_region<void, closure_type>();
  code.body.toolchain = &toolchain;
  code.kernels[plain_region] = kernels;
  const closure_type call{body};
  launch_region({&code.body, &call, PAR_DETAIL_HERE}, code, nullptr);
}

/// par::for_each, for such a body.
template <class Body>
void for_each(const par::detail::space<1>& over, const Body& body) {
  using namespace par::detail;
  static const loop_code code = [] {
    loop_code made = compile_loop<closure<Body>, 1>();
    made.body.toolchain = &toolchain;
    for (int number = 0; number < loop_kernel_count; ++number) {
      if (loop_kernels[number].lowest_rank == 1) made.kernels[number] = kernels + number;
    }
    return made;
  }();
  const closure<Body> call{body};
  launch_loop({&code.body, &call, over.where}, code, over.indices);
}

inline int kernel_number(std::string_view name) {
  int number = 0;
  while (par::detail::loop_kernels[number].name != name) ++number;
  return number;
}

inline std::string last_kernel() { return par::detail::loop_kernels[state.last_kernel].name; }

struct add {
  par::view<float> a, b, c;
  void operator()(int i) const { c[i] = a[i] + b[i]; }
};

}  // namespace fake
