// Finds each vendor's GPUs.
#include "device/backend.hpp"
#include "gpu/device.hpp"
#include "gpu/driver.hpp"
#include "launch/site.hpp"

#include <par/error.hpp>

#include <array>
#include <atomic>
#include <mutex>

namespace par::detail {
namespace {

struct vendor_state {
  std::unique_ptr<gpu::driver> driver;
  gpu_list found;
};

constinit std::atomic<int> gpus_found{0};

const vendor_state* discover(std::unique_ptr<gpu::driver> (*load)()) {
  auto state = std::make_unique<vendor_state>();
  try {
    state->driver = load();
    gpu::driver& api = *state->driver;
    gpu::device::note_driver_start();
    int count = 0;
    if (const gpu::status result = api.count_devices(count)) throw no_device(api.explain(result));
    if (count == 0) throw no_device("the driver shows no GPU");
    for (int ordinal = 0; ordinal < count && gpus_found < most_gpus; ++ordinal) {
      gpu::hardware_facts facts;
      if (const gpu::status result = api.describe(ordinal, facts)) throw no_device(api.explain(result));
      state->found.devices.push_back(new gpu::device(api, ordinal, gpus_found++, facts));
    }
  } catch (const no_device& reason) {
    state->found.why_not = reason.what();
  }
  return state.release();
}

}  // namespace

const gpu_list& gpus_of(gpu_vendor vendor) {
  // Unlike a static, this starts again in a child that was forked halfway through.
  static constinit std::array<std::once_flag, 2> looked;
  static constinit std::array<const vendor_state*, 2> states{};
  const bool is_cuda = vendor == gpu_vendor::cuda;
  const vendor_state*& state = states[is_cuda ? 0 : 1];
  std::call_once(looked[is_cuda ? 0 : 1],
                 [&] { state = discover(is_cuda ? gpu::load_cuda_driver : gpu::load_hip_driver); });
  return state->found;
}

}  // namespace par::detail
